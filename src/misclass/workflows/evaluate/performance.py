"""An evaluation's findings side by side, and the verdict that follows from them."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from misclass.decision.limits import Limit
from misclass.stats.intervals import Estimate
from misclass.workflows.audit.audit import Audit
from misclass.workflows.audit.treatment import Taken
from misclass.workflows.evaluate.departures import find_departures
from misclass.workflows.evaluate.drift import Drift, measure_drift
from misclass.workflows.evaluate.evaluated_rows import EvaluatedRows
from misclass.workflows.evaluate.label_evidence import LabelEvidence
from misclass.workflows.evaluate.latest_stretch import DearStretch, find_dear_stretch
from misclass.workflows.evaluate.partial_evidence import PartialEvidence, find_partial_evidence
from misclass.workflows.evaluate.promise_check import PromiseCheck, exceeds
from misclass.workflows.evaluate.requirements import check_requirements
from misclass.workflows.evaluate.rivals import Rival, find_rivals
from misclass.workflows.evaluate.stages import REPLAY, TAKEN
from misclass.workflows.evaluate.totals import EXPECTED

Verdict = Literal["keep", "retrain", "unknown"]
LEAST_LABELS = 30  # for the verdict keep
_NO_DRIFT = 1e-9


class Period(NamedTuple):
    """The rows of one period. `cost` and `model_cost` are of those that have a label, and `expected_cost` of all."""

    name: str
    rows: int
    labelled_rows: int
    cost: Estimate | None
    model_cost: Estimate | None
    expected_cost: float


class Performance:
    """A model on rows that are new to it.

    Attributes
    ----------
    rows : EvaluatedRows
        What all else is read from. `model` and `case` are its own.
    labels : LabelEvidence
        What their labels can show.
    cost : Estimate or None
        The cost per row of the model's own answers, if the rows that have a label can show it.
    paid : Estimate or None
        The cost per row of the actions that were taken. Where those are not known, it is the `cost`.
    departures : list of Departure
        The steps from the one to the other.
    promise : PromiseCheck
        The `cost` against the promise.
    rivals : dict of str to Rival
        `current` and `constant`, as far as they can be priced.
    requirements : list of Reached
        One for each of the model's.
    has_new_rows : bool
        False if the rows are the model's training rows after all, since the table has no others.
    """

    def __init__(self, rows: EvaluatedRows) -> None:
        self.rows, self.model, self.case = rows, rows.model, rows.case
        self.labels = LabelEvidence(rows)
        self.cost = self.paid = rows.cost(REPLAY) if self.labels.show_the_models_cost else None
        if TAKEN in rows.totals and self.labels.stand_for_all:
            self.paid = rows.cost(TAKEN)
        self.departures = find_departures(rows, self.labels.hiding_actions)
        self.promise = PromiseCheck(rows, self.labels, self.cost)
        self.rivals = find_rivals(rows) if self.cost else {}
        self.requirements = check_requirements(rows, self.labels)
        self.has_new_rows = rows.are_new and not self._is_the_training_table()

    def _is_the_training_table(self) -> bool:
        """Recognise it by its histograms, which even a model without fingerprints has."""
        model = self.model
        if not self.labels.n_rows == self.n_rows == round(model.distributions_.training.size) or not self.drift:
            return False
        has_same_classes = np.allclose(self.labels.class_shares[: len(model.priors_)], model.priors_)
        return has_same_classes and all(drift.psi < _NO_DRIFT for drift in self.drift)

    @cached_property
    def verdict(self) -> Verdict:
        """Whether to keep the model. That rests on its own answers, since retraining mends no other actions."""
        if self.cost is None:
            return "retrain" if self.floor_breaks_promise else "unknown"
        if self.promise.is_broken or any(rival.wins for rival in self.rivals.values()):
            return "retrain"
        if self.dear_stretch:
            return "retrain" if self.dear_stretch.is_proven else "unknown"
        if self.rows.may_be_young:
            return "unknown"
        has_evidence = self.has_new_rows and self.labels.n_rows >= LEAST_LABELS and not self.lacks_a_yardstick
        return "keep" if has_evidence and not self.promise.may_be_broken and not self.close_rivals else "unknown"

    @cached_property
    def dear_stretch(self) -> DearStretch | None:
        """The latest periods, if they cost more than was promised although the table as a whole does not."""
        promised = self.promise.comparable
        if self.cost is None or promised is None or self.promise.is_broken:
            return None
        return find_dear_stretch(self.rows, promised)

    @cached_property
    def partial_evidence(self) -> PartialEvidence | None:
        """What the labels still show, where having one depends on the action."""
        if not self.labels.gap or self.case.log is not None or self.case.base_rates:
            return None
        return find_partial_evidence(self.rows)

    @property
    def floor_breaks_promise(self) -> bool:
        """Whether the promise is broken whatever the hidden outcomes are."""
        partial, promised = self.partial_evidence, self.promise.comparable
        return bool(partial and promised and exceeds(partial.floor, promised))

    @property
    def close_rivals(self) -> list[Rival]:
        """The rivals that may be much cheaper than the model.

        A few explored rows can never rule that out. So beside a promise that holds, they must also point to it.
        """
        is_explored = self.case.log is not None or self.case.seen_weight is not None
        must_point_to_it = is_explored and self.promise.cost is not None
        close = [rival for rival in self.rivals.values() if rival.is_close]
        return [rival for rival in close if rival.saving.value < 0] if must_point_to_it else close

    @property
    def lacks_a_yardstick(self) -> bool:
        """Whether a log shows no rival's cost, and there is no promise either."""
        return self.case.log is not None and not self.rivals and self.promise.cost is None

    @cached_property
    def periods(self) -> list[Period]:
        """The costs in each period; none without times."""
        return [self._period(number, name) for number, name in enumerate(self.rows.period_names)]

    def _period(self, number: int, name: str) -> Period:
        totals = self.rows.totals.in_period(number)
        has_labels = self.rows.lines.in_period(number).labelled().n_rows
        paid = own = self.rows.cost(REPLAY, number) if self.cost and has_labels else None
        if TAKEN in totals and self.paid and has_labels:
            paid = self.rows.cost(TAKEN, number)
        return Period(name, totals.n_rows, totals.labelled().n_rows, paid, own, totals.mean(EXPECTED))

    @cached_property
    def audit(self) -> Audit:
        """How the audited groups are treated. Costs and classes need labels that stand for all."""
        case, taken = self.case, None
        if self.overruled_share:
            taken = Taken(case.taken, self.rows.as_taken.take(case.is_labelled) if self.paid else None)
        return Audit.of(
            case, self.rows.audited, case.ledger, self.rows.chosen, case.seen() if self.cost else None, taken
        )

    # What needs no labels

    @property
    def n_rows(self) -> int:
        """How many rows were judged."""
        return self.rows.totals.n_rows

    def action_shares(self, stage: str = REPLAY) -> dict[str, float]:
        """Give the share of the rows that get each action, by default from the model."""
        return self.case.by_action(self.rows.totals.shares(stage, len(self.case.actions)))

    @property
    def overruled_share(self) -> float:
        """The share of the rows that got another action than the model's."""
        totals = self.rows.totals
        return totals.share(totals[TAKEN] != totals[REPLAY]) if TAKEN in totals else 0.0

    @cached_property
    def expected_cost(self) -> Estimate:
        """The model's own estimate for all the rows. Its interval assumes that the probabilities are right."""
        lines = self.rows.lines
        ledger = self.case.ledger.with_figures((lines.sums[EXPECTED].to_numpy() / lines.weight)[:, None])
        return self.rows.centred(ledger.cost(np.zeros(len(ledger.rows), int)), self.rows.totals.mean(EXPECTED))

    @cached_property
    def drift(self) -> list[Drift]:
        """How far each column has moved; nothing if the model does not know its training rows' distributions."""
        model, case = self.model, self.case
        if not model.distributions_.n_columns:
            return []
        return measure_drift(model.distributions_, model.encoder_, self.rows.query, case.weight, case.data.groups)

    @property
    def drifted(self) -> list[Drift]:
        """The columns that have moved beyond chance."""
        return [drift for drift in self.drift if drift.is_beyond_chance]

    @cached_property
    def limit_use(self) -> list[tuple[Limit, Estimate]]:
        """Give each of the model's limits with how much of it the answers use, per row."""
        case = self.case
        return [(limit, case.use_per_row(limit, case.ledger, self.rows.chosen)) for limit in self.rows.policy.limits]
