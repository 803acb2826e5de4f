"""One checked, typed table with its roles. It is built once, never changed, and handed down."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.hashes import digest
from misclass._utils.names import find_columns, text_of
from misclass.data.identifiers import as_ids
from misclass.data.labels import as_labels, has_outcome, number_classes
from misclass.data.propensities import as_propensities
from misclass.data.roles import Roles, as_groups, as_times, as_weights, column_names, values_of
from misclass.data.rows import Rows
from misclass.decision.todays_rule import TodaysRule
from misclass.errors import MisclassError
from misclass.io.frames import as_numbers, kind_of
from misclass.io.missing_codes import MissingLike, codes_by_column, mask_codes
from misclass.io.parsing.notation import Notation
from misclass.io.schema import Schema, types_by_column
from misclass.io.typed_frames import typed_frame

_OF_A_LOG = ("propensity", "chances", "class_estimates", "stands_for")
_WEIGHTS = ("weight", "test_weight", "sampling_weight")
_PER_ROW = ("y", "is_labelled", "groups", "time", "ids", "baseline", "taken", *_WEIGHTS, *_OF_A_LOG)


class Vocabulary(NamedTuple):
    """What a table's outcomes and actions can be, where some outcomes may be missing.

    Attributes
    ----------
    classes : collection of str or None
        Those of the costs. With None, every label is a class, even one such as `NA`.
    actions : collection of str
        Those of the costs.
    unknown : collection of str
        The labels that mean "not known yet".
    needs_all_roles : bool
        Whether a row without an outcome must still have a value for each other role. A declined applicant has no
        loan's number or date.
    needs_outcomes : bool
        Whether every row must have an outcome after all.
    """

    classes: Collection[str] | None = ()
    actions: Collection[str] = ()
    unknown: Collection[str] = ()
    needs_all_roles: bool = False
    needs_outcomes: bool = False


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table, and all that is known of each row beside its columns.

    Attributes
    ----------
    name : str
        The table's, in reports and runs.
    X : DataFrame
        The typed columns, without the target.
    y : ndarray of shape (n_rows,)
        The labels.
    schema : Schema
        How the table was written, and the types that are settled. They hold in every fold.
    not_learned : tuple of str
        The columns of `X` that have a role, or are dropped.
    is_labelled : ndarray of bool of shape (n_rows,), optional
        Which rows have an outcome; by default all.
    weight : ndarray of shape (n_rows,), optional
        How much each row counts in training.
    test_weight : ndarray of shape (n_rows,), optional
        How much it counts in the evidence, where the classes have their true shares; 1 on average.
    groups : ndarray of shape (n_rows,), optional
        Rows with the same number are never on both sides of a split.
    time : ndarray of shape (n_rows,), optional
        Numbers, or days since 1970 if `time_is_date`.
    target : str, optional
        The name of the labels' column, if they came from one.
    ids : Series of str, optional
        Each row's name across exports, in one spelling.
    baseline, taken : Series, optional
        Today's action for each row, and the action that it got.
    propensity : ndarray of shape (n_rows,), optional
        The recorded chance with which it got that action.
    chances : ndarray of shape (n_rows, n_actions), optional
        Its estimated chance of each action. A comparison with uplift adds these, for all its folds.
    class_estimates : ndarray of shape (n_rows, n_classes, n_actions), optional
        Likewise, the doubly robust estimates of its class under each action.
    stands_for : ndarray of shape (n_rows,), optional
        Where actions hide outcomes and rows were explored: one over the row's chance of having an outcome.
    sampling_weight : ndarray of shape (n_rows,), optional
        Where the rows are a sample: how many rows of the table each stands for. `weight` allows for that already. The
        checks go by this alone, since they count rows whatever the user's weights.
    latest_time : float, optional
        Likewise, that of the whole table.
    maturity : float
        The time that an outcome takes to be known, in the unit of `time`.
    todays_rule : TodaysRule, optional
        Given where the rows that keep today's action have been left out, which bears on the room under a limit.
    is_whole_log : bool
        Whether it is known to hold every row that was decided. An export may lack those of some action or outcome.
    notes, warnings : tuple of str
        What was understood, and what may be wrong.
    """

    name: str
    X: pd.DataFrame
    y: Array
    schema: Schema = field(default_factory=Schema)
    not_learned: tuple[str, ...] = ()
    is_labelled: Array | None = None
    weight: Array | None = None
    test_weight: Array | None = None
    groups: Array | None = None
    time: Array | None = None
    time_is_date: bool = False
    target: str | None = None
    ids: pd.Series | None = None
    baseline: pd.Series | None = None
    taken: pd.Series | None = None
    propensity: Array | None = None
    chances: Array | None = None
    class_estimates: Array | None = None
    stands_for: Array | None = None
    sampling_weight: Array | None = None
    latest_time: float | None = None
    maturity: float = 0.0
    todays_rule: TodaysRule | None = None
    is_whole_log: bool = False
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        roles: Roles,
        schema: Schema | None = None,
        name: str = "your table",
        vocabulary: Vocabulary | None = None,
        notes: Iterable[str] = (),
        warnings: Iterable[str] = (),
    ) -> Self:
        """Check a typed table's roles, and leave out the rows whose weight is 0.

        Parameters
        ----------
        frame : DataFrame
            The table.
        roles : Roles
            What the user says of its columns.
        schema : Schema, optional
            What it was typed from.
        name : str, optional
            What to call it.
        vocabulary : Vocabulary, optional
            Without it, every row must have an outcome.
        notes, warnings : iterable of str, optional
            From reading the table.
        """
        schema = schema or Schema()
        vocabulary = vocabulary or Vocabulary(needs_outcomes=True)
        may_lack_outcomes = not vocabulary.needs_outcomes
        target, target_name = roles.target, None
        if names := column_names(target):
            [index] = find_columns(names, frame.columns, "as the target")
            target_name = str(frame.columns[index])
            frame, target = frame.drop(columns=frame.columns[index]), frame.iloc[:, index]
        elif target is None and may_lack_outcomes:
            target = np.full(len(frame), None)
        labels = as_labels(target, len(frame), may_be_missing=may_lack_outcomes)
        is_labelled = has_outcome(labels, vocabulary.classes, vocabulary.unknown) if may_lack_outcomes else None

        is_required = True if is_labelled is None or vocabulary.needs_all_roles else is_labelled
        per_row = _read_roles(frame, roles, vocabulary, is_required, Notation(schema.decimal, schema.dates))
        unused = find_columns([*roles.drop, *roles.named], frame.columns, "by the options given")
        not_learned = tuple(dict.fromkeys(map(str, frame.columns[unused])))
        dataset = cls(name, frame, labels, schema, not_learned, is_labelled, target=target_name, **per_row)
        dataset = dataset.with_remarks(notes, warnings)
        return dataset if dataset.weight is None else dataset.without(dataset.weight == 0, "their weight is 0")

    def __len__(self) -> int:
        return len(self.y)

    @property
    def has_outcome(self) -> Array:
        """Which rows have an outcome."""
        return np.ones(len(self), bool) if self.is_labelled is None else self.is_labelled

    @property
    def table_weight(self) -> Array:
        """How many rows of the table each row stands for: 1, unless they are a sample."""
        return np.ones(len(self)) if self.sampling_weight is None else self.sampling_weight

    def count_in_table(self, is_counted: Array | slice = slice(None)) -> int:
        """Count the rows of the table that these rows stand for, or those of them that a mask selects."""
        return round(self.table_weight[is_counted].sum())

    def take(self, index: Array | slice) -> Self:
        """Select some of the rows."""
        selected: dict[str, Any] = {}
        for name in _PER_ROW:
            if (values := getattr(self, name)) is not None:
                selected[name] = values.iloc[index] if isinstance(values, pd.Series) else values[index]
        return replace(self, X=self.X.iloc[index], **selected)

    def without(self, is_left_out: Array, reason: str) -> Self:
        """Leave out some rows, with a note that ends `because REASON: COUNT.`."""
        if not is_left_out.any():
            return self
        return self.take(~is_left_out).with_remarks(notes=[f"Rows left out because {reason}: {is_left_out.sum():,}."])

    def labelled(self) -> Self:
        """Leave out the rows that have no outcome."""
        if self.is_labelled is None or self.is_labelled.all():
            return replace(self, is_labelled=None)
        if not self.is_labelled.any():
            raise MisclassError("No row has an outcome. Check that the target is the right column.")
        rest = self.without(
            ~self.is_labelled, f"they have no {self.target!r}" if self.target else "they have no outcome"
        )
        return replace(rest, y=pd.Series(rest.y).infer_objects().to_numpy(), is_labelled=None)

    def with_remarks(self, notes: Iterable[str] = (), warnings: Iterable[str] = ()) -> Self:
        """Add notes and warnings."""
        return replace(self, notes=(*self.notes, *notes), warnings=(*self.warnings, *warnings))

    def with_types(self, types: Mapping[str, str]) -> Self:
        """Read some columns as other types than they have."""
        stated = types_by_column(types, self.X.columns)
        changed = {name: kind for name, kind in stated.items() if self.schema.types.get(name) != kind}
        if not changed:
            return self
        table = typed_frame(self.X[list(changed)], changed)
        schema = replace(self.schema, columns=self.schema.columns | table.schema.columns)
        return replace(self, X=self.X.assign(**dict(table.frame.items())), schema=schema)

    def with_missing_codes(self, missing: MissingLike | None) -> Self:
        """Take some more values for missing."""
        known = self.schema.missing_codes
        stated = codes_by_column(missing, self.X.columns)
        codes = {name: tuple(dict.fromkeys(known.get(name, ()) + stated[name])) for name in stated}
        changed = {name: mask_codes(self.X[name], codes[name]) for name in codes if codes[name] != known.get(name)}
        if not changed:
            return self
        return replace(self, X=self.X.assign(**changed), schema=replace(self.schema, missing_codes=known | codes))

    @cached_property
    def _numbered(self) -> tuple[Array, Array]:
        return number_classes(self.y)

    @property
    def actual(self) -> Array:
        """Each row's class as an index into `classes`. All rows must have an outcome."""
        return self._numbered[0]

    @property
    def classes(self) -> Array:
        """The labels, sorted."""
        return self._numbered[1]

    @property
    def class_sizes(self) -> dict[str, int]:
        """The number of rows of each class."""
        return dict(zip(map(text_of, self.classes), np.bincount(self.actual).tolist(), strict=True))

    @property
    def learned_from(self) -> pd.DataFrame:
        """The columns that have no role."""
        return self.X.drop(columns=list(self.not_learned))

    def bare_rows(self) -> Rows:
        """Give the rows without features, to make folds of."""
        return Rows.of_labels(self.actual, self.groups, self.time)

    @cached_property
    def key(self) -> str:
        """A hash of all that training and testing depend on."""
        columns = [(str(name), values.dtype.kind) for name, values in self.X.items()]
        label_hashes = pd.util.hash_pandas_object(pd.Series(self.y), index=False).to_numpy()
        per_row = [self.weight, self.test_weight, self.groups, self.time]
        per_row += [values for name in _OF_A_LOG if (values := getattr(self, name)) is not None]
        settled = [repr(self.schema), repr(self.todays_rule), self.not_learned]
        return digest(columns, settled, _row_hashes(self.X), label_hashes, *per_row)


def _read_roles(
    frame: pd.DataFrame, roles: Roles, vocabulary: Vocabulary, is_required: Array | bool, notation: Notation
) -> dict[str, Any]:
    """Give the fields of a `Dataset` for the roles other than the target."""

    def read(role: str, known: Collection[str] = ()) -> pd.Series:
        return values_of(frame, roles.given[role], role, known, is_required)

    fields: dict[str, Any] = {
        role: read(role, vocabulary.actions) for role in ("baseline", "taken") if role in roles.given
    }
    if roles.propensity is not None:
        fields["propensity"] = as_propensities(read("propensity"))
    if roles.weight is not None:
        fields["weight"] = as_weights(frame, roles.weight, is_required)
    if roles.group is not None:
        fields["groups"] = as_groups(read("group"))
    if roles.id is not None:
        fields["ids"] = as_ids(read("id"))
    if roles.time is not None:
        times = as_times(read("time"), notation)
        fields |= {"time": as_numbers(times, kind_of(times)), "time_is_date": kind_of(times) == "date"}
    return fields


def _row_hashes(table: pd.DataFrame) -> Array:
    try:
        return pd.util.hash_pandas_object(table, index=False).to_numpy()
    except (TypeError, NotImplementedError):  # a column that is not learned from may hold lists
        return pd.util.hash_pandas_object(table.astype(object).map(str), index=False).to_numpy()
