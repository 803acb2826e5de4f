"""From the options of `evaluate` to the model's performance, in passes over the rows that each hold one batch.

`rows/` reads the table once and leaves out what is not judged. Here the first pass finds the classes and the periods,
the second takes the rows through the model and adds up their costs, and the third draws the sample.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.data.checks.duplicates import find_duplicates
from misclass.data.checks.unfamiliar import Unfamiliarity
from misclass.data.dataset import Dataset
from misclass.data.rows import Rows
from misclass.decision.base_rates import as_base_rates, true_shares
from misclass.decision.costs.matrix import CostMatrix
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import Query, query_for
from misclass.io.backlog import Backlog
from misclass.io.parsing.notation import Notation
from misclass.stats.intervals import blocks_of
from misclass.workflows.audit.columns import Audited, read_audited, refuse_target
from misclass.workflows.case import Case
from misclass.workflows.evaluate.answers import Answerer
from misclass.workflows.evaluate.evaluated_rows import EvaluatedRows
from misclass.workflows.evaluate.inputs import load_model, read_costs
from misclass.workflows.evaluate.outcomes import list_classes, number_by_costs, weigh_to_base_rates
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.periods import Periods, TimeSurvey, cut_into_blocks
from misclass.workflows.evaluate.rows.new_rows import NewRows
from misclass.workflows.evaluate.rows.table_input import naming_rows
from misclass.workflows.evaluate.sample import Sample, draw_evenly, draw_sample
from misclass.workflows.evaluate.taken_actions import allow_for_taken_actions, find_drawn_stage
from misclass.workflows.evaluate.totals import ACTUAL, RECORDED, Totals
from misclass.workflows.log_join.columns import DECIDED_AT
from misclass.workflows.options import EvaluateOptions


def measure_performance(options: EvaluateOptions) -> Performance:
    """Load the model, and take the table's rows through it."""
    refuse_target(options.audit, options.target)
    base_rates = as_base_rates(options.base_rates)
    model = load_model(options)
    if options.decisions is not None and options.time is None and model.latest_time_ is None:
        options = options.model_copy(update={"time": DECIDED_AT})
    costs = read_costs(options, model)
    if base_rates:
        true_shares(base_rates, model.classes_, model.priors_, costs.classes)  # which refuses a mistyped one

    rows = NewRows(model, costs, options)
    answerer = Answerer(model, costs, base_rates, options.decisions is not None)
    tally = _Tally(rows, model, costs, answerer)
    sample = draw_sample(zip(rows, tally.lines, strict=True), tally.totals, rows.bounds.sample)

    query = query_for(model, sample.data.X)
    data = replace(sample.data, X=query.frame, test_weight=sample.data.weight, todays_rule=rows.todays_rule)
    signs_of_youth = rows.young.find_signs(data, sample.lines.rows)
    data = data.with_remarks(rows.notes, [*rows.warnings, *tally.ranges.warnings(), *signs_of_youth])
    actual = sample.lines[ACTUAL].astype(int)
    data = _keep_duplicates_together(data, model, query, actual, len(data) < rows.n_rows)
    case = Case(data, costs, tally.classes, actual, _find_blocks(data), base_rates=base_rates)
    case = _weigh_evidence(case, model, query, sample)

    totals, lines = (_weigh_totals(of, case, sample.lines) for of in (tally.totals, sample.lines))
    return Performance(
        EvaluatedRows(
            model,
            answerer.policy,
            answerer.keeps_own,
            totals,
            case,
            query,
            lines,
            sample.is_blind,
            tally.periods.names if tally.periods else [],
            rows.are_new,
            bool(signs_of_youth),
            _read_audited(rows, sample, model, options),
            rows.reopened_gap,
            options.decisions is not None and options.time == DECIDED_AT,
        )
    )


class _Tally:
    """Takes all rows through the model, and holds their `totals`, and on disk their `lines`."""

    def __init__(self, rows: NewRows, model: CostClassifier, costs: CostMatrix, answerer: Answerer) -> None:
        present: set[int] = set()
        times = TimeSurvey(rows.n_rows, rows.bounds.sample)
        for data in rows:
            with naming_rows(data.X, rows.n_batches):
                present.update(pd.unique(number_by_costs(data, costs)))
            times.add(data)
        self.classes, self._class_numbers = list_classes(model.classes_, present, costs)
        self.periods: Periods | None = times.periods()
        self.ranges = Unfamiliarity(model.encoder_, model.unfamiliar_shares_)  # the drift covers all else
        self._so_far: list[Totals] = []
        self.lines = Backlog(self._price(rows, model, costs, answerer))
        [self.totals] = self._so_far

    def _price(self, rows: NewRows, model: CostClassifier, costs: CostMatrix, answerer: Answerer) -> Iterator[Totals]:
        for data in rows:
            with naming_rows(data.X, rows.n_batches):
                query = query_for(model, data.X)
                actual = self._class_numbers.get_indexer(number_by_costs(data, costs))
                case = Case(replace(data, X=query.frame, test_weight=data.weight), costs, self.classes, actual, None)
                periods = np.zeros(len(data), int)
                if self.periods and data.time is not None:
                    periods = self.periods.add(data.time)
                lines = answerer.price(case, query, periods)
            self.ranges.add_ranges(query.x)
            self._so_far = [Totals.join([*self._so_far, lines]).added_up()]
            yield lines


def _keep_duplicates_together(
    data: Dataset, model: CostClassifier, query: Query, actual: Array, is_sampled: bool
) -> Dataset:
    """Put a row and its duplicates in one group, or they would pass for more evidence than they are."""
    outcomes = actual + 1  # no label is a class of its own
    rows = Rows(query.x, outcomes, np.ones(len(data)), model.encoder_.levels, outcomes.max() + 1, data.groups)
    duplicates = find_duplicates(rows, model.encoder_, query.frame)
    if not (duplicates and duplicates.kept_together):
        return data
    n_duplicates = len(rows) - len(np.unique(duplicates.originals))
    which = "Sampled rows" if is_sampled else "Rows"
    note = f"{which} that are duplicates of others, and so are no further evidence: {n_duplicates:,}."
    return replace(data, groups=duplicates.groups).with_remarks([note])


def _find_blocks(data: Dataset) -> Array | None:
    blocks = blocks_of(data.groups, None)
    return cut_into_blocks(data.time) if blocks is None and data.time is not None else blocks


def _weigh_evidence(case: Case, model: CostClassifier, query: Query, sample: Sample) -> Case:
    """Allow for the base rates, and for actions that changed the outcomes or hid them."""
    if case.base_rates and case.is_labelled.any():
        case = replace(case, data=replace(case.data, test_weight=weigh_to_base_rates(case.weight, case.actual, case)))
    elif case.base_rates:
        note = "Without labels the rows cannot be weighted to the base rates, and count as they come."
        case = replace(case, data=case.data.with_remarks([note]))
    case = allow_for_taken_actions(case, model, query, sample)
    if case.seen_weight is not None:  # the true shares are those of all rows, the hidden ones too
        case = replace(case, seen_weight=weigh_to_base_rates(case.seen_weight, case.actual, case))
    return case


def _weigh_totals(totals: Totals, case: Case, lines: Totals) -> Totals:
    """Do to the totals what was done to the case, whose rows are the `lines`."""
    if case.base_rates:
        totals = totals.reweighted(weigh_to_base_rates(totals.weight, totals[ACTUAL], case))
    if case.seen_weight is None:
        return totals
    drawn = find_drawn_stage(totals)
    is_seen = np.isin(totals[drawn], lines[drawn][case.is_labelled])  # an action that hides outcomes shows none
    classes = {RECORDED: totals[ACTUAL], ACTUAL: np.where(is_seen, totals[ACTUAL], -1)}
    return replace(totals, kinds=totals.kinds.assign(**classes))


def _read_audited(rows: NewRows, sample: Sample, model: CostClassifier, options: EvaluateOptions) -> Audited:
    kept, counts = None, sample.lines.rows
    if options.audit and rows.n_kept:
        kept, kept_counts = draw_evenly(rows.kept(), rows.n_kept, rows.bounds.sample)
        counts = np.append(counts, kept_counts)
    notation = Notation(options.decimal, options.dates)
    audited = read_audited(sample.data, kept, options.audit, model.schema_, notation, model.schema_.types)
    return audited._replace(counts=counts if (counts > 1).any() else None)
