"""`predict`: deciding on the rows of a table, a chunk at a time, so that its size does not matter."""

from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, is_among, positions, text_of
from misclass._utils.paths import locate_file
from misclass._utils.spelling import option
from misclass._utils.stored_objects import StoredObject
from misclass.decision.costs.matrix import CostMatrix
from misclass.decision.policy import Policy
from misclass.decision.requirements.feasibility import terms_in_words
from misclass.errors import MisclassError, row_count
from misclass.estimators.query import input_schema
from misclass.explain.reasons import require_reason_count
from misclass.io.formats.detection import Location
from misclass.io.formats.source import Layout
from misclass.io.locations import locate_table
from misclass.io.parsing.notation import Notation
from misclass.io.tables import Chunk, read_column_names, stream_table
from misclass.persistence.storage import load
from misclass.serving.decider import Decider, split_chunks
from misclass.serving.destination import Destination, LocalFile, choose_destination, on_disk_if_local
from misclass.serving.options import PredictOptions
from misclass.serving.overwriting import require_apart
from misclass.serving.stream import decide_chunks
from misclass.tracking.model_versions import locate_version

if TYPE_CHECKING:
    from misclass.serving.pending_log import PendingLog
    from misclass.serving.table_destination import TableDestination
    from misclass.serving.workers import Workers


_ROWS_TRIED = 20  # on a table in a database, before the work


def predict_file(options: PredictOptions) -> list[str]:
    """Write a decision for each row of a table, as `decide` gives it, and say in sentences what was done."""
    require_reason_count(options.reasons)
    table = locate_table(options.table, options.query)
    with locate_version(options.model) as (folder, version):
        destination = _choose_destination(options, table, folder)
        model = load(folder, options.trust)
    costs = CostMatrix.read(options.costs, options.decimal, options.encoding) if options.costs else None
    limits = [] if options.limits == ["none"] else options.limits or None
    policy = model.policy_.adapted(costs, limits, options.base_rates or None).exploring(options.explore)
    has_own_terms = not (options.costs or options.limits or options.base_rates)
    decider = Decider(model, policy, options.reasons, options.seed, finds_own_actions=bool(options.log))

    notes = [*costs.notes, *(f"Warning: {warning}" for warning in costs.warnings)] if costs else []
    action_counts = np.zeros(len(policy.actions), int)
    with ExitStack() as stack:
        log = stack.enter_context(_log_for(decider, options, version))
        chunks: Iterator[Chunk] = stack.enter_context(closing(_read(table, decider, options, destination, notes)))
        if options.skip_logged:
            chunks = _skip_logged(chunks, decider, options, notes)
        if options.out_table is not None:
            chunks = _try_first_rows(chunks, decider, cast("TableDestination", destination))
        writer = stack.enter_context(destination.open(options.raw, log))
        workers = stack.enter_context(_workers_for(decider, options))

        for decided in decide_chunks(chunks, decider, workers):
            writer.write(_with_one_type(decided.table, policy))
            if log:
                log.add(decided, has_own_terms)
            action_counts += np.bincount(decided.decisions.actions, minlength=len(action_counts))

    warnings = [f"Warning: {warning}" for warning in [*decider.warnings(), *(log.warnings() if log else [])]]
    return [*notes, *writer.notes(), *warnings, *_summarise(decider, action_counts)]


def _choose_destination(options: PredictOptions, table: Location, model_folder: Path) -> Destination:
    """Also keep a log's file away from the inputs and the output."""
    files = [table] if isinstance(table, Path | StoredObject) else []
    files += [locate_file(options.costs)] if options.costs else []
    inputs = [model_folder, *map(on_disk_if_local, files)]
    destination = choose_destination(options.out, options.out_table, inputs, partial(_are_of_the_input, options, table))
    if options.log:
        from misclass.io.decision_log.table import LogAddress

        if log_file := LogAddress.of(options.log).file:
            require_apart(log_file, inputs, "log")
            if isinstance(destination, LocalFile) and destination.path.resolve() == log_file.resolve():
                raise MisclassError(f"{option('out')} would overwrite the log {options.log}. Choose another file.")
    return destination


def _kept_names(options: PredictOptions) -> list[str]:
    """An id that the user names comes first in the output, unless it is kept anyway."""
    needs_id = options.id and not is_among(options.id, options.keep)
    return [str(options.id), *options.keep] if needs_id else options.keep


def _are_of_the_input(options: PredictOptions, table: Location, names: list[str]) -> bool:
    """Tell whether columns are kept by this run, or else are at least in its table."""
    names = [name.removeprefix("'") for name in names]  # as the guard for spreadsheets writes them
    columns = _kept_names(options)
    can_be_read_twice = not isinstance(table, Path) or table.is_file() or table.is_dir()  # unlike a pipe
    if NOT_FOUND in positions(names, columns) and can_be_read_twice:
        columns = read_column_names(table, names, Layout(options.encoding, options.no_header))
    return NOT_FOUND not in positions(names, columns)


def _read(
    table: Location, decider: Decider, options: PredictOptions, destination: Destination, notes: list[str]
) -> Generator[Chunk, None, None]:
    """Stream the table. A log also has the model's own choices, so it needs the columns of the model's own terms."""
    model, policy = decider.model, decider.policy
    schema, in_formulas = input_schema(model, policy), policy.columns
    if options.log:
        schema = replace(schema, columns=input_schema(model).columns | schema.columns)
        in_formulas = [*in_formulas, *model.policy_.columns]
    asking = [option(name) for name in ("id", "keep") if getattr(options, name)]
    yield from stream_table(
        table,
        schema,
        _kept_names(options),
        Notation(options.decimal, options.dates),
        notes,
        Layout(options.encoding, options.no_header),
        purpose=f"by {' or '.join(asking)}",
        in_formulas=in_formulas,
        keep_totals=True,
        keep_types=destination.keeps_types,
        keep_given=bool(options.log),
    )


def _skip_logged(
    chunks: Iterator[Chunk], decider: Decider, options: PredictOptions, notes: list[str]
) -> Iterator[Chunk]:
    if not options.log:
        raise MisclassError(f"{option('skip_logged', True)} needs {option('log')}, the log whose rows to leave out.")
    from misclass.serving.logged_rows import skip_logged_rows
    from misclass.serving.recorder import IdColumn

    return skip_logged_rows(chunks, options.log, IdColumn.of(decider.model, options.id).name, notes)


def _try_first_rows(chunks: Iterator[Chunk], decider: Decider, destination: "TableDestination") -> Iterator[Chunk]:
    """Show the destination what the output will be like, and give all the chunks again."""
    first = next(chunks)
    policy = decider.policy.with_limits([])  # a few rows may not be able to keep to them
    first_rows = next(split_chunks([first], _ROWS_TRIED))
    [sample] = decide_chunks([first_rows], Decider(decider.model, policy, decider.n_reasons), None)
    destination.require_fit(_with_one_type(sample.table, policy))
    return chain([first], chunks)


def _with_one_type(table: pd.DataFrame, policy: Policy) -> pd.DataFrame:
    """A column has one type, and beside an action such as review the class 1 is text."""
    return table.astype({"prediction": "str"}) if policy.costs.other_actions else table


def _log_for(decider: Decider, options: PredictOptions, version: str) -> AbstractContextManager["PendingLog | None"]:
    if not options.log:
        return nullcontext()
    from misclass.serving.pending_log import open_log

    return open_log(options.log, decider, version, options.id)


def _workers_for(decider: Decider, options: PredictOptions) -> AbstractContextManager["Workers | None"]:
    if options.jobs == 1 and not options.cluster:
        return nullcontext()
    from misclass.serving.workers import start_workers

    return start_workers(decider.assessor, options.jobs, options.cluster, options.trust)


def _summarise(decider: Decider, action_counts: Array) -> list[str]:
    policy = decider.policy
    sentences = [*decider.exploring_cost.notes(), *decider.limit_use.notes()]
    if policy.needs_whole_batch:
        sentences.append(f"These rows keep to the limits {', '.join(map(str, policy.limits))}.")
    sentences += decider.rule_counts.notes()
    if policy.requirements:
        sentences.append(f"The model's prices hold {terms_in_words(policy.requirements)} on average.")
    terms = {"a limit": policy.limits, "a rule": policy.never, "a requirement": policy.requirements}
    if causes := [cause for cause, given in terms.items() if given]:
        *others, last = [*causes, "exploring"] if policy.explore else causes
        cause = f"{', '.join(others)} or {last}" if others else last
        sentences.append(f"Where gain is negative, {cause} kept the row from its cheapest action.")
    if policy.limits or policy.costs.other_actions or policy.is_uplift:
        counts = [f"{text_of(action)!r} {count:,}" for action, count in zip(policy.actions, action_counts, strict=True)]
        sentences.append(f"Actions: {', '.join(counts)}.")
    return [*sentences, f"Predicted {row_count(action_counts.sum())}."]
