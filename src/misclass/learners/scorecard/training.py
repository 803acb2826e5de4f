"""The steps from training rows to a scorecard.

1. Each column is cut into fine bands.
2. Columns enter an additive logistic model one by one, with smooth effects, while the evidence for one is clear.
3. Each effect is merged into a few bands, and the model is fitted again on those.
4. The effects are calibrated by one factor, which is found out of fold, and are rounded to points.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.deadlines import checkpoint
from misclass._utils.seeds import generator
from misclass.data.features.encoder import Encoder
from misclass.data.rows import Rows
from misclass.learners.calibration import fit_scores
from misclass.learners.scorecard.additive import AdditiveModel, BandedColumn, Term
from misclass.learners.scorecard.card import LOG_ODDS_A_POINT, Scorecard, ScoredColumn
from misclass.learners.scorecard.fine_bands import fine_bands
from misclass.learners.scorecard.merging import merge_equal, merge_similar
from misclass.learners.scorecard.priors import Prior
from misclass.learners.validation import folds_for

MOST_COLUMNS = 15
_LEAST_EVIDENCE = 1.5  # the log of the Bayes factor with which a column enters
_MOST_CANDIDATES = 60  # of a wide table; the columns with the most evidence when each is alone
_ROUNDS = 2  # of backfitting, before and after the bands are merged
_FLAT = 1e-6  # in log odds

_N_FOLDS = 3
_ENOUGH_TO_CALIBRATE = 2500  # rows
_PULL = 5.0  # of the calibrating factor towards 1
_BIAS_PULL = 1e-3

_MOST_OFFSET_STEPS = 100
_CLOSE_ENOUGH = 1e-9  # in log odds


class ScorecardTrainer:
    """Fits scorecards to some training rows, or to parts of them, on the same fine bands.

    Parameters
    ----------
    rows : Rows
        The encoded training rows, with the directions of their monotone features.
    encoder : Encoder
        What encoded them.
    frame : DataFrame
        Their cells.
    seed : int
        For the folds.
    """

    def __init__(self, rows: Rows, encoder: Encoder, frame: pd.DataFrame, seed: int) -> None:
        self._rows = rows
        self._seed = seed
        self._columns = []
        for column, block in zip(encoder.used, encoder.blocks, strict=True):
            encoded = rows.x[:, block.start]
            bands = fine_bands(column, frame[column.name], encoded)
            index = bands.index(encoded).astype(np.min_scalar_type(len(bands)))
            prior = Prior.of(bands, np.bincount(index, minlength=len(bands)))
            if prior.covariance.any():
                direction = rows.monotone.get(block.start, 0)
                self._columns.append(BandedColumn(column.name, block.start, bands, index, prior, direction))

    def fit(self, part: Array | None = None) -> Scorecard:
        """Make a scorecard from all the rows, or from those with these numbers."""
        rows, n_classes = self._rows if part is None else self._rows.take(part), self._rows.n_classes
        scored_classes = [int(self._rows.priors().argmin())] if n_classes == 2 else list(range(n_classes))
        columns = [_in_points(term, self._factor, scored_classes) for term in self._fit_terms(part)]
        columns = sorted((column for column in columns if column.points.any()), key=lambda each: -each.points.max())
        return _with_offsets(Scorecard(columns, np.zeros(n_classes), scored_classes), rows)

    @cached_property
    def _factor(self) -> float:
        """What the effects must be multiplied by to fit rows that they were not learned from. It is never negative."""
        rows = self._rows
        splits = rows.validation_splits(_N_FOLDS, generator(self._seed, "validation"))
        splits = splits[: folds_for(_ENOUGH_TO_CALIBRATE, splits, rows)]
        scores = []
        for split in splits:
            of_fold = np.zeros((len(split.test), rows.n_classes))
            for term in self._fit_terms(split.train):
                index = term.column.bands.index(rows.x[split.test, term.column.feature])
                of_fold[:, -len(term.effect) :] += term.effect.T[index]
            scores.append(of_fold)
        held = rows.take(np.concatenate([split.test for split in splits]))
        factor, _ = fit_scores(np.concatenate(scores), held, _PULL, _BIAS_PULL)
        return factor

    def _fit_terms(self, part: Array | None) -> list[Term]:
        chosen = slice(None) if part is None else part
        model = AdditiveModel(self._rows.y[chosen], self._rows.weight[chosen], self._rows.n_classes)
        _select_columns(model, [replace(column, index=column.index[chosen]) for column in self._columns])
        for _ in range(_ROUNDS):
            model.backfit(tunes_variances=True)
        for term in model.terms:
            _merge_bands(model, term)
        for _ in range(_ROUNDS):
            model.backfit(tunes_variances=False)
        return model.terms


def _select_columns(model: AdditiveModel, candidates: list[BandedColumn]) -> None:
    """Forward selection: enter the column with the most evidence, given those that are in the model."""
    while candidates and len(model.terms) < MOST_COLUMNS:
        checkpoint()
        evidence = np.array([model.evidence_for(column).log_factor for column in candidates])
        if evidence.max() < _LEAST_EVIDENCE:
            return
        best, *candidates = (candidates[place] for place in np.argsort(-evidence, kind="stable")[:_MOST_CANDIDATES])
        if np.abs(model.add(best).effect).max() < _FLAT:  # its effect is against its direction
            model.terms.pop()
        model.backfit(tunes_variances=True)


def _merge_bands(model: AdditiveModel, term: Term) -> None:
    fine = term.column
    _, curvature = model.derivatives(fine)
    new_bands = merge_similar(fine.bands, term.effect, curvature)
    merged = replace(
        fine, bands=fine.bands.merged(new_bands), index=new_bands[fine.index], prior=fine.prior.merged(new_bands)
    )
    weights = fine.prior.shares + _FLAT
    means = [np.bincount(new_bands, effect * weights) / np.bincount(new_bands, weights) for effect in term.effect]
    model.replace(term, merged, np.array(means))


def _in_points(term: Term, factor: float, scored_classes: list[int]) -> ScoredColumn:
    column = term.column
    effect = factor * (-term.effect if scored_classes == [0] else term.effect) / LOG_ODDS_A_POINT
    points = np.round(effect).astype(np.int64)
    points -= points.min(axis=1, keepdims=True)

    new_bands = merge_equal(column.bands, points)
    bands = column.bands.merged(new_bands)
    by_class = np.zeros((len(bands), max(2, len(points))), np.int64)
    by_class[new_bands[:, None], scored_classes] = points.T
    return ScoredColumn(column.name, column.feature, bands, by_class)


def _with_offsets(card: Scorecard, rows: Rows) -> Scorecard:
    """Find the offsets at which each class's mean probability is its share of the rows."""
    totals = card.totals(rows.x)
    weight = rows.weight / rows.weight.sum()
    shares = rows.priors().clip(_CLOSE_ENOUGH)
    card = card.shifted(np.log(shares) - weight @ totals * LOG_ODDS_A_POINT)
    for _ in range(_MOST_OFFSET_STEPS):
        probabilities = card.probabilities_at(totals)
        curvature = weight @ (probabilities * (1 - probabilities)) + _CLOSE_ENOUGH
        step = ((shares - weight @ probabilities) / curvature / 2).clip(-1, 1)  # halved, since all move at once
        if np.abs(step).max() < _CLOSE_ENOUGH:
            break
        card = card.shifted(step)
    return card
