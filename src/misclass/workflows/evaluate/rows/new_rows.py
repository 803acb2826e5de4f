"""The rows that a model is judged on: those that count, are old enough, are decided by it, and are new to it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass._utils.spelling import option
from misclass.data.dataset import Dataset
from misclass.decision.costs.matrix import CostMatrix
from misclass.decision.todays_rule import TodaysRule
from misclass.errors import MisclassError, row_count
from misclass.estimators.base import CostClassifier
from misclass.io.backlog import Backlog
from misclass.workflows.evaluate.inputs import NoNewRowsError
from misclass.workflows.evaluate.known_rows import KnownRowFinder, Traces, find_later_rows
from misclass.workflows.evaluate.rows.kept_rows import KeptRows, Parted, weight_of
from misclass.workflows.evaluate.rows.left_out import LeftOut
from misclass.workflows.evaluate.rows.role_reader import RoleReader
from misclass.workflows.evaluate.rows.table_input import naming_rows, read_batches
from misclass.workflows.evaluate.rows.training_period import TrainingPeriod, find_training_period
from misclass.workflows.evaluate.rows.young_rows import YoungRows
from misclass.workflows.options import EvaluateOptions


class NewRows:
    """Reads a table once, and then gives its rows that are judged, in batches, as often as it is gone through.

    Attributes
    ----------
    bounds : Bounds
        For rows like these.
    n_batches : int
        At most so many are given.
    n_rows, n_kept : int
        How many rows are judged, and how many beside them keep today's action.
    are_new : bool
        False if the model was trained on all of the table. Then those rows are judged after all.
    todays_rule : TodaysRule or None
        The model's, with the shares of this table.
    reopened_gap : ReopenedGap or None
        Given if the rows lack outcomes in which a hard rule forbids today's action.
    young : YoungRows
        What is known of how long outcomes take.
    notes, warnings : list of str
        How the table was understood, and what may be wrong.
    """

    def __init__(self, model: CostClassifier, costs: CostMatrix, options: EvaluateOptions) -> None:
        table = read_batches(model, costs, options)
        self.bounds, self.n_batches = table.bounds, len(table.batches)
        self._model = model
        self._left_out = LeftOut()
        self._finder = KnownRowFinder(model, self.bounds.sample)

        batches = RoleReader(table, model, costs, options)
        self.young = YoungRows((data.take(weight_of(data) > 0) for data in batches), model, options)
        kept = KeptRows(model, options.audit)
        self._screened = Backlog(self._screen(batches, kept))
        self._finder.finish()
        if self._screened and not kept.has_open_rows:
            raise MisclassError("All rows keep today's action, so the model decides none of them. Give other rows.")
        if not self._finder.n_rows:
            raise MisclassError(f"No row is left to evaluate. {' '.join(self._left_out.notes())}")
        self.reopened_gap = kept.reopened_gap()

        self.notes = [*table.notes, *batches.notes, *costs.notes, *self._left_out.notes()]
        self.warnings = [*table.warnings, *costs.warnings, *self.young.warnings()]
        self._settle_known_rows(options)
        self.n_rows, self.n_kept, self.todays_rule = self._count()

    def __iter__(self) -> Iterator[Dataset]:
        return (batch.decided for batch in self._without_known_rows() if len(batch.decided))

    def kept(self) -> Iterator[Dataset]:
        """Give the rows that keep today's action, which is their `baseline`, without those of the training period."""
        return (batch.kept for batch in self._without_known_rows())

    def _screen(self, batches: Iterable[Dataset], kept: KeptRows) -> Iterator[tuple[Parted, Traces]]:
        for data in batches:
            with naming_rows(data.X, self.n_batches):
                counted = self._left_out.without(data, weight_of(data) == 0, "their weight is 0")
                if not len(mature := self.young.allow_for(counted, self._left_out)):
                    continue
                batch = kept.part(mature, self._left_out)
                traces = self._finder.add(batch.decided)
            yield batch._replace(decided=replace(batch.decided, ids=None)), traces

    def _settle_known_rows(self, options: EvaluateOptions) -> None:
        self._period = self._find_training_period(options)
        n_known = n_of_period = n_old = n_early = 0
        for batch, traces in self._screened:
            is_known, is_old = self._finder.mark(batch.decided, traces), self._mark_old(batch.decided, traces)
            is_later = find_later_rows(self._model, batch.decided)
            # The training table has reopened rows too, although the model learned nothing from them.
            is_unseen = batch.is_reopened & ~batch.decided.has_outcome & bool(self.reopened_gap)
            n_known += is_known.sum()
            n_of_period += (is_old & ~is_known).sum()
            n_old += (is_old | is_unseen).sum()
            n_early += 0 if is_later is None else (~is_later).sum()

        self.are_new = not n_known or bool(n_old < self._finder.n_rows)
        self._has_known_rows = self.are_new and bool(n_known)
        if not self.are_new and options.id is not None and self._model.seen_ids_ is not None:
            raise NoNewRowsError("The model was trained on every row of this table. Give newer rows.")
        if self._has_known_rows:
            self.notes.append(f"Rows left out because the model was trained on them: {n_known:,}.")
            self._remark_on_training_period(n_of_period)
        elif self.are_new:
            self._remark_on_unknown_rows(n_early)

    def _find_training_period(self, options: EvaluateOptions) -> TrainingPeriod | None:
        def batches() -> Iterator[tuple[Dataset, Traces, Array]]:
            return ((part.decided, traces, self._finder.mark(part.decided, traces)) for part, traces in self._screened)

        are_decisions = next(batches())[0].taken is not None
        if not are_decisions or self._finder.told_by == "time" or not any(known.any() for _, _, known in batches()):
            return None
        return find_training_period(batches, is_log=options.decisions is not None)

    def _mark_old(self, data: Dataset, traces: Traces) -> Array:
        is_known = self._finder.mark(data, traces)
        return is_known if self._period is None else is_known | self._period.mark(data, traces)

    def _remark_on_training_period(self, n_rows: int) -> None:
        if self._period is None or not n_rows:
            return
        if self._period.old_share is None:
            self.notes.append(
                f"Other decisions of that period, left out so that the rest are a fair sample: {n_rows:,}."
            )
        else:
            self.warnings.append(
                "The training rows are mixed with the others, so it is not known which rows without an outcome are as "
                f"old. The same share of those is left out: {n_rows:,}. For a fair sample, bring later decisions, in "
                f"their order or with {option('time')}."
            )

    def _remark_on_unknown_rows(self, n_early: int) -> None:
        finder = self._finder
        remedy = (
            f"If it was trained on some, they flatter it: remove them, or give {option('id')} to compare and evaluate."
        )
        if not finder.is_sure and finder.was_given_ids:
            self.warnings.append(f"The model does not know its training rows' ids. {remedy}")
        elif not finder.is_sure and self._model.fingerprints_:
            self.notes.append(f"The rows vary too little to tell which are new to the model. {remedy}")
        elif not finder.is_sure:
            cause = (
                "The model was saved without fingerprints of its training rows, so it cannot tell which rows are new."
            )
            self.warnings.append(f"{cause} {remedy}")
        elif finder.told_by == "values" and n_early:
            self.warnings.append(f"The model's training reaches up to the time of {row_count(n_early)} here. {remedy}")

    def _without_known_rows(self) -> Iterator[Parted]:
        last: Array = np.zeros(0, bool)  # whether the latest decided row was known
        for batch, traces in self._screened:
            if not self._has_known_rows:
                yield batch
                continue
            is_known = self._mark_old(batch.decided, traces)
            before = np.append(last.any() if len(last) else is_known[:1].any(), is_known)
            last = is_known[-1:] if len(is_known) else last
            is_old = self._mark_training_period(batch.kept, before[batch.n_decided_before])
            yield batch._replace(decided=batch.decided.take(~is_known), kept=batch.kept.take(~is_old))

    def _mark_training_period(self, kept: Dataset, follows_known_row: Array) -> Array:
        """The model has no trace of kept rows. So one without a time goes with the decided row before it."""
        if kept.time is None or self._model.latest_time_ is None:
            return follows_known_row
        return np.where(np.isnan(kept.time), follows_known_row, kept.time <= self._model.latest_time_)

    def _count(self) -> tuple[int, int, TodaysRule | None]:
        n_rows, n_kept, total = 0, 0, 0.0
        by_action: Counter[str] = Counter()
        for batch in self._without_known_rows():
            n_rows, n_kept = n_rows + len(batch.decided), n_kept + len(batch.kept)
            total += weight_of(batch.decided).sum() + weight_of(batch.kept).sum() + batch.lost_weight
            for action in self._model.actions_ if len(batch.kept) else ():
                by_action[text_of(action)] += weight_of(batch.kept)[np.asarray(batch.kept.baseline == action)].sum()
        shares = {action: float(weight / total) for action, weight in by_action.items() if weight}
        return n_rows, n_kept, self._model.todays_rule_ and replace(self._model.todays_rule_, kept_shares=shares)
