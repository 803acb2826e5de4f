"""Finding the prices of a model's limits and requirements, and the rows on which that is done."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass._utils.seeds import generator
from misclass.data.features.microaggregation import group_similar
from misclass.data.features.privacy import FEWEST_AVERAGED, fewest_to_name
from misclass.data.rows import Rows
from misclass.decision.limits import Limit
from misclass.decision.policy import Policy
from misclass.decision.pricing_rows import PricingRows
from misclass.decision.requirements.requirement import Requirement
from misclass.decision.rules.hard_rule import HardRule
from misclass.estimators.batches import fit_many
from misclass.estimators.out_of_fold import OutOfFold, cross_validate
from misclass.estimators.query import FittedModel, Query, query_for, scores_of
from misclass.estimators.training_data import Problem, TrainingData

MOST_PRICING_ROWS = 50_000
_LATEST_SHARE = 0.15  # of the rows
_FEWEST_LATEST = 1000
_MOST_GROUPS = 2000  # of one class; more would only take time
_HEAVIEST = 3  # times the median weight in a group; the mean would be all but a copy of a heavier row
_COARSE = 0.2  # scores are coarse up to this many distinct ones for each row
_NOT_OVERFITTED = 0.75  # the least ratio of the error on the training rows to the error out of fold


def priced_policy(model: Any, limits: list[Limit], requirements: list[Requirement], problem: Problem) -> Policy:
    """Give a freshly fitted estimator's policy with the prices of these, and the rows that those were found on."""
    policy: Policy = replace(model.policy_.with_limits(limits), requirements=tuple(requirements))
    if not (policy.limits or requirements):
        return policy
    return policy.priced(limits, pricing_rows(model, model._out_of_fold(problem), problem, policy.columns))


def score_by_copies(model: Any, problem: Problem) -> OutOfFold:
    """Give out-of-fold outputs of an estimator that has no validation of its own."""
    fit_and_score = partial(_score_by_a_copy, model, problem)
    return cross_validate(fit_and_score, problem.rows, generator(problem.seed, "prices"), MOST_PRICING_ROWS)


def _score_by_a_copy(model: Any, problem: Problem, train: Array, test: Array) -> Array:
    """Fit the method again on some rows, without its limits, rules and requirements, and score others."""
    training = problem.training
    rows = training.rows.take(train)
    data = replace(training.data.take(train), weight=rows.weight, groups=rows.groups, time=rows.time)
    fold = TrainingData.encode(replace(data, schema=training.schema))
    copy = clone(model).set_params(
        limits=None, never=None, require=None, costs=problem.costs, random_state=problem.seed
    )
    fit_many([(copy, fold)])

    query = query_for(copy, training.frame.iloc[test])
    scores = np.zeros((len(test), len(training.classes)))
    scores[:, positions(copy.classes_, training.classes)] = scores_of(copy, query)
    return scores


def pricing_rows(model: FittedModel, validated: OutOfFold, problem: Problem, columns: list[str]) -> PricingRows:
    """Keep what prices need of the validated rows, or of a sample of them, as means of several rows each.

    The model's own prices are found on the means too, so that the same costs in cents give the same decisions.

    A model with few distinct scores moves whole blocks of rows across a price, and each fold's model has other values
    for those blocks. Its prices are found on its own scores, unless it is overfitted.

    So are those of a model in time order, and on the latest rows alone: the folds' models and their periods are older.

    An uplift model's own scores always count. The folds' models see fewer rows, and so shrink the effects more.
    """
    chosen = generator(problem.seed, "pricing rows").permutation(len(validated.rows))
    if (time := problem.rows.time) is not None:
        latest_first = np.argsort(-time[validated.rows[chosen]], kind="stable")
        chosen = chosen[latest_first[: max(_FEWEST_LATEST, int(_LATEST_SHARE * len(time)))]]
    chosen = chosen[:MOST_PRICING_ROWS]
    index = validated.rows[chosen]
    rows = problem.rows.take(index)
    frame = problem.training.frame.iloc[index]
    scores = validated.scores[chosen]

    own_scores = scores_of(model, Query(frame, rows.x))
    if model.policy_.is_uplift or _suit_better(own_scores, scores, rows):
        scores = own_scores
    return average_similar(PricingRows.of(scores, rows.y, rows.weight, frame, columns), model.policy_.never)


def _suit_better(own_scores: Array, validated: Array, rows: Rows) -> bool:
    is_coarse = len(np.unique(own_scores, axis=0)) <= _COARSE * len(rows)
    is_overfitted = _squared_error(own_scores, rows) < _NOT_OVERFITTED * _squared_error(validated, rows)
    return (is_coarse or rows.time is not None) and not is_overfitted


def average_similar(rows: PricingRows, rules: Sequence[HardRule] = ()) -> PricingRows:
    """Replace each few similar rows of one class by their weighted mean, which gets the weight of them all.

    Rows are averaged only with those that the same hard rules bind.
    """
    table = np.column_stack([rows.scores.reshape(len(rows.actual), -1), *rows.columns.values()])
    n_scores = rows.scores[0].size
    compared = table.copy()
    if rows.scores.ndim == 3:  # rows are alike if the actions change them alike
        compared[:, :n_scores] = (rows.scores - rows.scores.mean(axis=2, keepdims=True)).reshape(len(table), -1)
    ranks = rankdata(compared, axis=0)  # since a price may cut anywhere
    ranks[:, :n_scores] /= np.sqrt(n_scores)  # together they count as much as one column

    binds = _without_rare_binds(rows.binding(rules), rows.actual)
    means, firsts, weight = [], [], []
    kinds, kind_of_row = np.unique(np.column_stack([rows.actual, binds]), axis=0, return_inverse=True)
    for kind in range(len(kinds)):
        members = np.flatnonzero(kind_of_row == kind)
        for mean, total in _average_class(table, ranks, rows.weight, members):
            means.append(mean)
            firsts.append(members[0])
            weight.append(total)
    scores, columns = np.hsplit(np.array(means), [n_scores])
    scores = scores.reshape(-1, *rows.scores.shape[1:])
    by_name = dict(zip(rows.columns, columns.T, strict=True))
    return PricingRows(scores, rows.actual[firsts], np.array(weight), by_name, binds[firsts] if binds.size else None)


def _without_rare_binds(binds: Array, actual: Array) -> Array:
    """Let rows that are too few to average count as bound like most of their class, which hides them."""
    binds = binds.copy()
    for label in np.unique(actual) if binds.size else ():
        members = np.flatnonzero(actual == label)
        patterns, pattern_of_row, counts = np.unique(binds[members], axis=0, return_inverse=True, return_counts=True)
        binds[members[counts[pattern_of_row] < FEWEST_AVERAGED]] = patterns[counts.argmax()]
    return binds


def _average_class(table: Array, ranks: Array, weight: Array, members: Array) -> Iterator[tuple[Array, float]]:
    """Yield means and their weights. Equal rows count as one, and stay as they are if they are common."""
    _, firsts, inverse, counts = np.unique(
        table[members], axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    distinct = members[firsts]
    totals = np.bincount(inverse, weight[members])
    is_common = counts >= fewest_to_name(len(table))
    yield from zip(table[distinct[is_common]], totals[is_common], strict=True)

    rare, totals = distinct[~is_common], totals[~is_common]
    if len(rare) >= FEWEST_AVERAGED:
        for group in group_similar(ranks[rare], max(FEWEST_AVERAGED, len(rare) // _MOST_GROUPS)):
            capped = np.minimum(totals[group], _HEAVIEST * np.median(totals[group]))
            yield np.average(table[rare[group]], axis=0, weights=capped), totals[group].sum()
    elif len(rare):
        yield table.mean(axis=0), totals.sum()


def _squared_error(scores: Array, rows: Rows) -> float:
    errors = np.square(scores - np.eye(rows.n_classes)[rows.y]).sum(axis=1)
    return float(np.average(errors, weights=rows.weight))
