"""Numbering the evaluated rows' outcomes, and weighting them to the base rates."""

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions, text_of
from misclass._utils.spelling import option
from misclass.data.dataset import Dataset
from misclass.data.labels import number_by
from misclass.decision.base_rates import reweighted, true_shares
from misclass.decision.costs.matrix import CostMatrix
from misclass.errors import MisclassError, listing, row_count, suggestion
from misclass.io.parsing.cells import as_text
from misclass.workflows.case import Case


def number_by_costs(data: Dataset, costs: CostMatrix) -> Array:
    """Give each row's outcome as an index into the classes of the costs, with -1 for none."""
    codes, distinct = pd.factorize(data.y, use_na_sentinel=False)
    texts = as_text(pd.Series(distinct)).fillna("")
    numbers = np.where(data.has_outcome, number_by(texts, costs.classes)[codes], NOT_FOUND)
    strangers = texts.iloc[codes[(numbers == NOT_FOUND) & data.has_outcome]]
    if len(strangers):
        shown = ", ".join(f"{text!r}{suggestion(text, costs.classes)}" for text in strangers.unique()[:12])
        raise MisclassError(
            f"In {row_count(len(strangers))} the outcome is none of the classes {listing(costs.classes)}: {shown}. "
            "Correct it, or leave it empty if it is not known yet."
        )
    return numbers


def list_classes(model_classes: Array, present: set[int], costs: CostMatrix) -> tuple[Array, pd.Index]:
    """Give the model's classes and then the others that are `present`, and the index of each in the costs."""
    known = positions(costs.names_of(model_classes), costs.classes)
    others = sorted(present - {NOT_FOUND, *known})
    classes = model_classes
    if others:
        classes = np.array([*model_classes.tolist(), *(costs.classes[number] for number in others)], dtype=object)
    return classes, pd.Index([*known, *others])


def weigh_to_base_rates(weight: Array, actual: Array, case: Case) -> Array:
    """Scale the weights of the rows with an outcome, so that the classes have the case's base rates."""
    labelled = actual >= 0
    if not case.base_rates or not labelled.any():
        return weight
    shares_here = np.bincount(actual[labelled], weight[labelled], len(case.classes)) / weight[labelled].sum()
    if not shares_here.all():
        absent = listing(map(text_of, case.classes[shares_here == 0]))
        raise MisclassError(
            f"No row is of the class {absent}, so the table cannot be weighted to the base rates. Bring more rows, or "
            f"leave out {option('base_rates')} if this table was not sampled."
        )
    shares = true_shares(case.base_rates, case.classes, shares_here, case.costs.classes)
    weight = weight.copy()
    weight[labelled] = reweighted(weight[labelled], actual[labelled], shares)
    return weight
