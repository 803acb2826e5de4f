"""From the options `decisions` and `outcomes` to one table, and to the roles of its columns."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import TypeVar

import pandas as pd

from misclass._utils.names import find_columns, is_among, positions
from misclass._utils.passwords import without_passwords
from misclass._utils.spelling import option, option_name
from misclass.data.identifiers import as_ids
from misclass.data.labels import has_outcome
from misclass.data.maturity import as_days
from misclass.data.propensities import PropensityMismatchError
from misclass.data.roles import Roles, column_names
from misclass.errors import MisclassError, listing
from misclass.io.backlog import Backlog
from misclass.io.decision_log.reading import LoggedRows, read_log
from misclass.io.formats.chunks import split_frame
from misclass.io.formats.detection import Location, explain_read_errors, open_table
from misclass.io.formats.source import Layout
from misclass.io.frames import as_frame
from misclass.io.locations import locate_table
from misclass.io.parsing.cells import as_text
from misclass.workflows.log_join.columns import DECIDED_AT, LOGGED_ACTION, LOGGED_PROPENSITY
from misclass.workflows.log_join.index import IdIndex
from misclass.workflows.log_join.source import JoinedLog, ids_of
from misclass.workflows.log_join.survey import LogSurvey
from misclass.workflows.options import CompareSection, TableOptions

Options = TypeVar("Options", bound=TableOptions)
Comparing = TypeVar("Comparing", bound=CompareSection)

_MOST_DAYS = 36_500  # a longer span would reach back beyond the calendar


class EmptyLogError(MisclassError):
    """A decision log has no record yet."""


@contextmanager
def join_log(options: Options, wanted: Sequence[str] = ()) -> Iterator[Options]:
    """Yield the options with the joined table in place of `decisions` and `outcomes`, if those were given.

    The table has the time of each decision, the log's columns that get a role, and those that are `wanted`.
    """
    if options.decisions is None:
        yield options
        return
    roles = Roles.among(options)
    if len(column_names(*roles.given.values())) < len(roles.given):
        raise MisclassError(f"With {option('decisions')}, give the name of each role's column, and not its values.")

    # A new model must learn the notation that it will be sent. The one in use has read it already.
    as_given = isinstance(options, CompareSection)
    records = read_log(options.decisions, as_given=as_given, since=_parse_since(options))
    with Backlog(records) as batches, closing(IdIndex()) as index:
        survey = _index_decisions(batches, options, index)
        outcomes = locate_table(options.outcomes, options.query) if isinstance(options.outcomes, str) else None
        if options.outcomes is not None:
            _index_outcomes(options, outcomes, list(survey.is_numeric), index)

        by_default = {"taken": LOGGED_ACTION, "propensity": LOGGED_PROPENSITY if survey.is_explored else None}
        added_roles = {role: name for role, name in by_default.items() if name and role not in roles.given}
        replaced = positions([*index.columns, *column_names(options.id)], survey.is_numeric)
        columns = dict(column for position, column in enumerate(survey.is_numeric.items()) if position not in replaced)
        added = [
            name for name in dict.fromkeys([DECIDED_AT, *added_roles.values(), *wanted]) if not is_among(name, columns)
        ]
        taken = _spelled_as_in(options.taken, [*index.columns, *columns])
        table = JoinedLog(options.decisions, batches, outcomes, index, index.count(), columns, added, options.id, taken)
        joined = options.model_copy(update={"table": table, **added_roles})
        try:
            yield _for_comparison(joined, table, survey) if isinstance(joined, CompareSection) else joined
        except PropensityMismatchError as error:
            if "propensity" not in added_roles:
                raise
            raise MisclassError(
                "The logged propensities do not match the actions, so these rows are no fair sample of the decisions. "
                "That happens if records were removed from the log, or if many actions were overridden. Keep every "
                f"record, or take a later part of the log with {option('since')}."
            ) from error


def _for_comparison(options: Comparing, table: JoinedLog, survey: LogSurvey) -> Comparing:
    """Require outcomes, and learn from no column that a new row lacks."""
    if options.outcomes is None:
        raise MisclassError(f"A comparison needs the outcomes of the decisions. Give them as {option('outcomes')}.")
    if not table.counts.matched:
        raise MisclassError(" ".join(["No decision has an outcome yet.", *table.counts.warnings()]))
    if table.counts.decisions_without_partner and len(labels := table.index.first_labels(2)) == 1:
        raise MisclassError(
            f"Every outcome is {listing(labels)}. A decision that the outcomes lack counts as not known yet, so list "
            "the other classes' rows too, as a query with LEFT JOIN can."
        )
    if options.matures is None:  # a live log always ends in such rows, and they are no sign of hidden outcomes
        if n_waiting := table.index.remove_waiting():
            table.notes.append(
                f"Decisions left out because they are later than all that have an outcome: {n_waiting:,}."
            )
    elif options.time is None:
        options = options.model_copy(update={"time": DECIDED_AT})
        table.notes.append(f"A row's age is counted from its decision. {option('time')} can name another column.")

    named = [*Roles.among(options).named, *options.drop]
    if unsent := [name for name in survey.not_always_sent() if name in table.columns and not is_among(name, named)]:
        table.notes.append(
            f"Columns that are not learned from, because some requests lack them: {listing(unsent)}. Once all have "
            f"them, leave out the earlier ones with {option('since')}."
        )
    unknown_to_clients = [*unsent, *(name for name in table.added if not is_among(name, named))]
    return options.model_copy(update={"drop": [*options.drop, *unknown_to_clients]})


def count_join(options: TableOptions) -> dict[str, int] | None:
    """Give the counts for `summary.json`, or None if the table is no joined log."""
    table: object = options.table
    return table.counts.summary() if isinstance(table, JoinedLog) else None


def _parse_since(options: TableOptions) -> datetime | None:
    if options.since is None:
        return None
    if (days := as_days(options.since)) is not None:
        return datetime.now(UTC) - timedelta(days=min(days, _MOST_DAYS))
    try:
        moment = datetime.fromisoformat(options.since.strip())
    except ValueError:
        raise MisclassError(
            f"Cannot read {option('since', options.since)}. Write a date such as 2026-01-31, or a span such as 3mo."
        ) from None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _index_decisions(batches: Iterable[LoggedRows], options: TableOptions, index: IdIndex) -> LogSurvey:
    survey = LogSurvey()
    for batch in batches:
        index.add_decisions(as_ids(ids_of(batch, options.id)), batch.decisions["action"])
        survey.add(batch)
    if not survey.is_numeric:
        when = "yet" if options.since is None else f"within {option('since', options.since)}"
        raise EmptyLogError(f"The log {without_passwords(str(options.decisions))} has no decision {when}.")
    return survey


def _index_outcomes(options: TableOptions, location: Location | None, logged: list[str], index: IdIndex) -> None:
    """Add the columns that have a role. Any other was not known at the decision, and so must not be learned from."""
    id_column, target = column_names(options.id, options.target)
    with _open_outcomes(options, location, [id_column, target]) as chunks:
        first = next(chunks)
        find_columns([id_column], first.columns, f"as {option_name('id')}")
        find_columns([target], first.columns, "as the target")
        others = [*Roles.among(options).named, *options.audit]
        others = [name for name in others if name == options.taken or not is_among(name, logged)]
        names = [target, *(name for name in dict.fromkeys(others) if name != id_column and is_among(name, first))]
        index.keep_of_outcomes(names)

        for chunk in chain([first], chunks):
            ids, labels, *cells = (chunk.iloc[:, at] for at in positions([id_column, *names], chunk.columns))
            labels = as_text(labels)
            labels = labels.where(has_outcome(labels.to_numpy(object), None, options.unknown))
            is_filled = labels.notna() & (labels != "") | (as_text(ids).fillna("") != "")
            index.add_outcomes(as_ids(ids[is_filled]), [_as_cells(column[is_filled]) for column in [labels, *cells]])


@contextmanager
def _open_outcomes(
    options: TableOptions, location: Location | None, expected_names: list[str]
) -> Iterator[Iterator[pd.DataFrame]]:
    if location is None:
        yield split_frame(as_frame(options.outcomes).rename(columns=str))
        return
    layout = Layout(options.encoding, options.no_header)
    with explain_read_errors(location, layout), open_table(location, expected_names, None, layout) as source:
        yield source.chunks


def _as_cells(column: pd.Series) -> pd.Series:
    """Stored fractions stay numbers, since no notation applies to them."""
    return column if column.dtype.kind == "f" else as_text(column)


def _spelled_as_in(name: str | None, columns: list[str]) -> str | None:
    if name is None:
        return None
    [position] = find_columns([name], columns, f"as {option_name('taken')}")
    return columns[position]
