"""Turning each batch into a `Dataset`, with its roles read as they would be in the whole table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import is_among
from misclass._utils.spelling import option
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.identifiers import as_ids
from misclass.data.propensities import as_propensities
from misclass.data.roles import Roles, as_times, as_weights, values_of
from misclass.decision.costs.matrix import CostMatrix
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.io.parsing.cells import as_text
from misclass.io.parsing.notation import Notation
from misclass.io.schema import DATE
from misclass.io.typed_frames import read_frame
from misclass.workflows.evaluate.rows.table_input import Batch, BatchedTable, naming_rows
from misclass.workflows.options import EvaluateOptions

_EXAMPLES = 3_000


class RoleReader:
    """Gives a table's batches as datasets, as often as it is gone through. Rows whose weight is 0 are still in them.

    The roles that the model remembers are added, where the table has their columns and the user named no others.

    Attributes
    ----------
    notes : list of str
        Which of those are used. One that cannot be, as for its gaps, is no error, since nobody asked for it.
    """

    def __init__(self, table: BatchedTable, model: CostClassifier, costs: CostMatrix, options: EvaluateOptions) -> None:
        self._table = table
        self._model = model
        self._notation = Notation(options.decimal, options.dates)
        self._vocabulary = Vocabulary(costs.classes, costs.actions, options.unknown, model.todays_rule_ is None)
        self._examples = self._gather_examples()
        self._given = list(Roles.among(options).given)
        self._remembered: list[str] = []
        self.notes: list[str] = []
        present = next(iter(table.batches)).roles
        for role, name in model.role_columns_.items():
            if role in present and role not in self._given:
                self.notes.append(self._try_remembered(role, name))

    def __iter__(self) -> Iterator[Dataset]:
        n_before = 0
        for batch in self._table.batches:
            with naming_rows(batch.X, len(self._table.batches)):
                data = self._as_dataset(batch, n_before)
            n_before += len(data)
            yield data

    def _gather_examples(self) -> dict[str, pd.Series]:
        """Take ids and times from all over the table. How one is read, as is 03/04/2026, can depend on the others."""
        batches = self._table.batches
        if len(batches) == 1:
            return {}
        step = 1 + len(batches) * self._table.bounds.batch // _EXAMPLES
        examples = [
            {role: values.iloc[np.arange(len(values))[::-step]] for role, values in batch.roles.items()}
            for batch in batches
        ]
        return {role: pd.concat(of[role] for of in examples) for role in ("id", "time") if role in examples[0]}

    def _try_remembered(self, role: str, name: str) -> str:
        try:
            for batch in self._table.batches:
                Roles(**{known: batch.roles[known] for known in [*self._given, *self._remembered, role]})  # a check
                with naming_rows(batch.X, len(self._table.batches)):
                    self._check_remembered(batch, role)
        except MisclassError as error:
            return f"The model's comparison had {option(role, name)}, which cannot be used here. {error}"
        self._remembered.append(role)
        return f"As in the model's comparison, {option(role, name)} is used."

    def _check_remembered(self, batch: Batch, role: str) -> None:
        is_required = self._model.todays_rule_ is None  # a row that was declined has no number and no date
        known = self._model.actions_ if role == "taken" else ()
        values = values_of(batch.X, self._read(batch, role), role, known, is_required)
        if role == "propensity":
            as_propensities(values)

    def _read(self, batch: Batch, role: str) -> pd.Series:
        values = batch.roles[role]
        if role not in ("id", "time"):
            return values
        if role in self._examples:
            values = pd.concat([values, self._examples[role]], ignore_index=True)
        values = values_of(values.to_frame(), values, role, is_required=False)
        values = as_ids(_spell_whole_numbers(values)) if role == "id" else self._as_times(values, role in self._given)
        return values.iloc[: len(batch.X)]

    def _as_times(self, values: pd.Series, is_given: bool) -> pd.Series:
        """Read times. Remembered ones have the notation of training, by which given ones were typed already."""
        schema = self._model.schema_
        for name, column in schema.columns.items():
            if not is_given and column.type == DATE and is_among(values.name, [name]):
                values = read_frame(values.to_frame(name), schema.of_columns([name]), ",", self._notation)[name]
        return as_times(values, self._notation)

    def _as_dataset(self, batch: Batch, n_before: int) -> Dataset:
        roles = {role: self._read(batch, role) for role in [*self._given, *self._remembered]}
        weights, ids = roles.pop("weight", None), roles.pop("id", None)
        data = Dataset.of(batch.X, Roles(**roles), None, self._table.name, self._vocabulary)
        is_required = self._vocabulary.needs_all_roles or data.has_outcome
        if ids is not None:
            data = replace(data, ids=values_of(batch.X, ids, "id", (), is_required))
        if weights is not None:
            weight = np.zeros(len(data)) if (weights == 0).all() else as_weights(batch.X, weights, is_required)
            data = replace(data, weight=weight)
        if "group" in roles:
            data = replace(data, groups=_hash_groups(values_of(batch.X, roles["group"], "group", (), False), n_before))
        return data


def _spell_whole_numbers(values: pd.Series) -> pd.Series:
    """Write a column of integers as `as_text` would, without its call for each cell."""
    return values.astype("str") if values.dtype.kind in "iu" else values


def _hash_groups(values: pd.Series, n_before: int) -> Array:
    """Give each group a number that it has in all batches. A row without one is a group of its own."""
    codes, distinct = pd.factorize(values)
    texts = as_text(_spell_whole_numbers(pd.Series(distinct)))
    hashes = pd.util.hash_array(texts.to_numpy(object), categorize=False).view(np.int64)
    return np.where(codes < 0, n_before + np.arange(len(codes)), np.append(hashes, 0)[codes])
