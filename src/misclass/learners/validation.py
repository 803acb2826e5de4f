"""The folds on which learners tune, stop early, and are calibrated and blended."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.deadlines import checkpoint
from misclass._utils.seeds import derive, generator
from misclass._utils.threads import map_in_threads
from misclass.data.features.derived.derivation import DerivedRows
from misclass.data.rows import Rows, Split
from misclass.learners.models import Average, Model

Option = TypeVar("Option")

EFFORTS = {"low": 0.35, "normal": 1.0}  # relative work
# In rows, at normal effort.
_LARGEST_FOLD = 40_000
_ENOUGH_TO_VALIDATE = 5_000
_ENOUGH_TO_CHOOSE = 1_000
_ROWS_PER_RARE_ROW = 50  # in time order, the most that a fold counts for each row outside the commonest class

_FEWEST_TO_AVERAGE = 3  # folds
_SCREENING_FOLDS = 2  # after which an option that is behind is given up
_CLEARLY_BEHIND = 1.0  # standard errors

_NEGLIGIBLE_LOSS = 0.003  # as a share of the full model's loss
_ROWS_TO_JUDGE = 2000
_LOSS_TO_JUDGE = 300  # summed over the rows; below it, a single row could make the negligible share


class Fold(NamedTuple):
    """The rows of one fit. The last fit of a learner may take all rows, and then has none to be tested on."""

    number: int
    train: Rows
    test: Rows | None


@dataclass
class Candidate:
    """What a learner gives.

    Attributes
    ----------
    model : Model
        For new rows.
    validated : ndarray of shape (n_held, n_classes)
        Probabilities for `Validation.held`, from models that saw neither those rows, nor their groups, nor later rows.
    option : object
        The one that `Validation.search` chose.
    """

    model: Model
    validated: Array
    option: Any = None


def log_loss(probabilities: Array, rows: Rows) -> float:
    """Give the weighted mean of minus the log probability of the truth, bounded for classes never seen."""
    return float(_log_losses(probabilities, rows) @ rows.weight / rows.weight.sum())


def is_as_good(loss: float, full_loss: float, rows: Rows) -> bool:
    """Say whether a quicker model's log loss on some rows shows that it loses next to nothing against the full one."""
    return is_enough_to_judge(full_loss, rows) and loss <= full_loss * (1 + _NEGLIGIBLE_LOSS)


def is_enough_to_judge(full_loss: float, rows: Rows) -> bool:
    """Say whether there are enough rows and mistakes to tell two similar models apart."""
    return len(rows) >= _ROWS_TO_JUDGE and len(rows) * full_loss >= _LOSS_TO_JUDGE


def _log_losses(probabilities: Array, rows: Rows) -> Array:
    return -np.log(probabilities[np.arange(len(rows)), rows.y] + 1e-4)


class Validation:
    """Folds of the training rows, and what else all learners of one model share.

    Large tables use only as many folds as give enough validation rows.

    Attributes
    ----------
    rows : Rows
        All the training rows.
    effort : float
        The relative work, such as a value of `EFFORTS`.
    seed : int
        The root of all random numbers.
    device : str
        Where networks train.
    splits : list of Split
        The folds in use, as row numbers.
    index : ndarray of shape (n_held,)
        The numbers of the rows that those folds test, fold after fold.
    held : Rows
        Those rows.
    sides : list of pairs of Rows
        For each fold, the rows that it trains on and those that it tests.
    n_target_encoded : int
        How many of the last features are target encodings. Each of `sides` has learned them anew without its test
        rows. Any other split of `rows` would leak the classes.
    gives_fold_models : bool
        Whether a learner's model must be the `Average` of one model for each fold.
    """

    gives_fold_models = False

    def __init__(self, rows: Rows | DerivedRows, effort: float, seed: int, device: str = "cpu") -> None:
        self.rows = rows.rows if isinstance(rows, DerivedRows) else rows
        self.effort = effort
        self.seed = seed
        self.device = device

        self.splits = self._make_splits()
        self.index = np.concatenate([split.test for split in self.splits])
        self.held = self.rows.take(self.index)

        if isinstance(rows, DerivedRows):
            self.n_target_encoded = rows.n_target_encoded
            self.sides = [rows.sides(split) for split in self.splits]
        else:
            self.n_target_encoded = 0
            self.sides = [(self.rows.take(split.train), self.rows.take(split.test)) for split in self.splits]

    def _make_splits(self) -> list[Split]:
        usual_count = 3 if self.effort < 1 else 5
        count = max(usual_count, int(len(self.rows) / (_LARGEST_FOLD * self.effort)))
        splits = self.rows.validation_splits(count, generator(self.seed, "validation"))
        return splits[: folds_for(_ENOUGH_TO_VALIDATE * self.effort, splits, self.rows)]

    @classmethod
    def of(cls, rows: Rows | DerivedRows, effort: float, seed: int, device: str = "cpu") -> Self:
        """Give the folds of these rows, which are made once."""
        all_rows = rows.rows if isinstance(rows, DerivedRows) else rows
        return all_rows.remember(("validation", effort, seed, device), lambda: cls(rows, effort, seed, device))

    def seed_for(self, learner: str, fold: Fold) -> int:
        """Give the seed of one fit."""
        return derive(self.seed, learner, fold.number)

    def search(self, fit: Callable[[Fold, Option], Model], options: Sequence[Option], refit: bool = False) -> Candidate:
        """Walk through the options while the validation loss falls, and keep the last that helped.

        An option that is clearly behind after two folds is not tried on the others.

        Parameters
        ----------
        fit : callable
            Trains one model, given a `Fold` and an option.
        options : sequence
            Settings to try, such as penalties from the strongest down.
        refit : bool
            Train the final model on all rows, instead of averaging the folds' models. That is done anyway in time
            order, and on tables so large that they use fewer than three folds.

        Returns
        -------
        Candidate
            With the chosen option.
        """
        numbers = range(len(self.splits))
        n_judging = folds_for(_ENOUGH_TO_CHOOSE * self.effort, self.splits, self.rows)

        chosen = options[0]
        trials = self._try(fit, chosen, numbers[:n_judging])
        for option in options[1:]:
            attempts = self._try(fit, option, numbers[:n_judging][:_SCREENING_FOLDS])
            if _is_behind(_losses(attempts), _losses(trials[:_SCREENING_FOLDS]), _CLEARLY_BEHIND):
                break
            attempts += self._try(fit, option, numbers[_SCREENING_FOLDS:n_judging])
            if _losses(attempts).sum() >= _losses(trials).sum():
                break
            chosen, trials = option, attempts
        return self._finish(fit, chosen, trials, refit)

    def challenge(
        self, fit: Callable[[Fold, Option], Model], option: Option, rival: Candidate, refit: bool = False
    ) -> Candidate | None:
        """Fit one option as `search` does, but give None if it is behind a rival after two folds.

        On few rows it must be clearly behind, since chance could hide a large gain.
        """
        trials = self._try(fit, option, range(len(self.splits))[:_SCREENING_FOLDS])
        losses = _losses(trials)
        rival_losses = (_log_losses(rival.validated, self.held) * self.held.weight)[: len(losses)]
        margin = _CLEARLY_BEHIND if len(losses) < _ROWS_TO_JUDGE else 0.0
        return None if _is_behind(losses, rival_losses, margin) else self._finish(fit, option, trials, refit)

    def _finish(
        self, fit: Callable[[Fold, Option], Model], option: Option, first_trials: list["_FoldResult"], refit: bool
    ) -> Candidate:
        trials = first_trials + self._try(fit, option, range(len(first_trials), len(self.splits)))
        validated = np.concatenate([trial.probabilities for trial in trials])
        if self._refits(refit):
            return Candidate(fit(Fold(len(self.splits), self.rows, None), option), validated, option)
        return Candidate(Average([trial.model for trial in trials]), validated, option)

    def _refits(self, is_asked: bool) -> bool:
        if self.gives_fold_models:
            return False
        return is_asked or self.rows.time is not None or len(self.splits) < _FEWEST_TO_AVERAGE

    def _try(self, fit: Callable[[Fold, Option], Model], option: Option, numbers: range) -> list["_FoldResult"]:
        def try_fold(number: int) -> _FoldResult:
            checkpoint()
            train, test = self.sides[number]
            model = fit(Fold(number, train, test), option)
            probabilities = model.probabilities(test.x)
            return _FoldResult(model, probabilities, _log_losses(probabilities, test) * test.weight)

        return map_in_threads(try_fold, numbers)


class _FoldResult(NamedTuple):
    """One option on one fold."""

    model: Model
    probabilities: Array
    losses: Array  # of each test row, times its weight


def _losses(trials: list[_FoldResult]) -> Array:
    return np.concatenate([trial.losses for trial in trials])


def _is_behind(losses: Array, rival_losses: Array, standard_errors: float) -> bool:
    excess = losses - rival_losses
    return bool(excess.sum() > standard_errors * np.linalg.norm(excess))


def folds_for(wanted_rows: float, splits: list[Split], rows: Rows) -> int:
    """Count the first folds that together test the wanted number of rows; all, if there are too few.

    Periods of time are not stratified. One with hardly any rows of the rare classes counts for little, since a model
    that is stopped early or calibrated on it alone would never predict them.
    """
    sizes = np.array([len(split.test) for split in splits])
    if rows.time is not None:
        is_rare = rows.y != rows.counts().argmax()
        sizes = np.minimum(sizes, [_ROWS_PER_RARE_ROW * is_rare[split.test].sum() for split in splits])
    enough = int(np.searchsorted(np.cumsum(sizes), math.ceil(wanted_rows))) + 1
    return min(enough, len(splits))
