"""What the rows with a label say of a model, although they cannot stand for the others."""

from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.stats.intervals import Estimate
from misclass.workflows.evaluate.evaluated_rows import EvaluatedRows, by_class
from misclass.workflows.evaluate.totals import EXPECTED


class PartialEvidence(NamedTuple):
    """The cost of the model's own actions, per row.

    Attributes
    ----------
    floor : Estimate
        On all rows, if each that has no label is of the class that costs least.
    seen, expected : Estimate
        On the rows with a label, and what the model expected of those same rows.
    """

    floor: Estimate
    seen: Estimate
    expected: Estimate


def find_partial_evidence(rows: EvaluatedRows) -> PartialEvidence:
    """Work out the figures, for actions that do not change the outcome."""
    case, labelled = rows.case, rows.case.is_labelled

    def mean(values: Array, selected: Array) -> Estimate:
        return case.ledger.with_figures(values[:, None]).take(selected).cost(np.zeros(selected.sum(), int))

    at_least = np.where(labelled, case.ledger.paid(rows.chosen), by_class(case.table, rows.chosen).min(axis=1))
    expected = rows.lines.sums[EXPECTED].to_numpy() / rows.lines.weight
    return PartialEvidence(
        mean(at_least, np.ones_like(labelled)), case.seen().cost(rows.chosen[labelled]), mean(expected, labelled)
    )
