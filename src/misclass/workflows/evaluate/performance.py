"""What a model's answers to new rows show, and the verdict that follows."""

from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtri as normal_quantile

from misclass._utils.arrays import Array
from misclass.data.checks.hidden_outcomes import actions_that_hide
from misclass.decision.action_log import MOST_UNTRIED
from misclass.decision.ledger import Ledger
from misclass.decision.limits import Limit
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import Query
from misclass.stats.intervals import Estimate, blocks_of
from misclass.stats.significance import LEVEL
from misclass.workflows.audit.audit import Audit
from misclass.workflows.audit.columns import Audited
from misclass.workflows.audit.treatment import Taken
from misclass.workflows.case import Case
from misclass.workflows.evaluate.answers import Answers
from misclass.workflows.evaluate.departures import REPLAY, Departure, ShownRows, find_departures
from misclass.workflows.evaluate.drift import Drift, measure_drift
from misclass.workflows.evaluate.labels import LabelGap, ReopenedGap, find_label_gap
from misclass.workflows.evaluate.periods import Times
from misclass.workflows.evaluate.taken_actions import ledger_as_taken

Verdict = Literal["keep", "retrain", "unknown"]
TOLERANCE = 0.1  # of the promise; an excess within it is not worth a new model
LEAST_LABELS = 30  # for the verdict keep
_FAR_ABOVE = 0.5  # of the promise, for the cost paid; twice as much for the top of its interval
_SHARE_OF_SAVING = 0.25  # that stands in for a promise near 0, beside which any mistake is far above
_MARGIN_IF_CHEAPER = 1 / 3  # rare, dear mistakes leave so much room even among a thousand rows
_NO_DRIFT = 1e-9
_SHIFT_STRETCH = 1.5  # on a 95% margin, which gives about three standard errors


class Rival(NamedTuple):
    """What the model must not cost more than: today's decisions, or one `action` for all rows."""

    action: int | None
    cost: float
    saving: Estimate  # of the model against it
    wins: bool  # it is significantly cheaper

    @property
    def is_close(self) -> bool:
        """Whether the model fails a test of non-inferiority, whose margin is wider if it is cheaper on these rows."""
        margin = TOLERANCE if self.saving.value < 0 else _MARGIN_IF_CHEAPER
        return self.saving.low < -margin * max(abs(self.cost), abs(self.cost - self.saving.value))


class OutcomeShift(NamedTuple):
    """A class whose share differs from the one that the model assumes."""

    label: int
    share: float
    assumed: float


class Period(NamedTuple):
    """The rows of one period. `cost` is of those that have a label, and `expected_cost` of all."""

    name: str
    rows: int
    labelled_rows: int
    cost: Estimate | None
    model_cost: Estimate | None
    expected_cost: float


def is_loss(saving: Estimate, n_rivals: int) -> bool:
    """Say whether a saving is significantly below 0, with a margin that allows, by Bonferroni, for so many rivals."""
    stretch = normal_quantile(LEVEL / 2 / n_rivals) / normal_quantile(LEVEL / 2)
    return bool(saving.value + stretch * (saving.high - saving.value) < 0)


def exceeds(cost: Estimate, promised: Estimate) -> bool:
    """Say whether a cost is significantly and more than a tenth above a promise, which is an estimate too.

    The two come from different rows, so the margins on their facing sides add in squares.
    """
    margin = np.hypot(cost.value - cost.low, promised.high - promised.value)
    return bool(cost.value - promised.value > max(margin, TOLERANCE * abs(promised.value)))


class Performance:
    """A model on rows that are new to it.

    Attributes
    ----------
    model : classifier
        Fitted.
    case : Case
        The rows, under the costs of the evaluation.
    answers : Answers
        The model's, under the costs of the evaluation.
    has_own_costs : bool
        Whether those are the costs that the model was fitted with.
    has_new_rows : bool
        False if the rows are the model's training rows after all, since the table has no others.
    reopened_gap : ReopenedGap or None
        Given if the labels cannot show what the model costs where a hard rule forbids today's action.
    """

    def __init__(
        self,
        model: CostClassifier,
        case: Case,
        query: Query,
        has_new_rows: bool,
        audited: Audited,
        reopened: ReopenedGap | None,
        stages: dict[str, Array],
    ) -> None:
        self.model = model
        self.case = case
        self.answers = Answers.of(model, case, query)
        self.has_own_costs = case.costs == model.costs_
        is_explored = reopened and reopened.n_labelled and case.seen_weight is not None
        self.reopened_gap = None if is_explored else reopened

        self._query = query
        self._audited = audited
        self._stages = {REPLAY: self.answers.chosen} | stages
        self._groups = blocks_of(case.data.groups, None)
        self._periods = None if case.data.time is None else Times(case.data.time, case.data.time_is_date).periods()
        self.has_new_rows = has_new_rows and not self._is_the_training_table()

    def _is_the_training_table(self) -> bool:
        """Recognise it by its histograms, which even a model without fingerprints has."""
        model, case = self.model, self.case
        has_same_size = len(case.data) == round(model.distributions_.training.size)
        if not has_same_size or not case.is_labelled.all() or not self.drift:
            return False
        has_same_classes = np.allclose(case.class_shares[: len(model.priors_)], model.priors_)
        return has_same_classes and all(drift.psi < _NO_DRIFT for drift in self.drift)

    @cached_property
    def verdict(self) -> Verdict:
        """Whether to keep the model."""
        if self.cost is None:
            return "unknown"
        if self.breaks_promise or any(rival.wins for rival in self.rivals.values()):
            return "retrain"
        has_evidence = self.has_new_rows and self.n_labelled >= LEAST_LABELS and not self.lacks_a_yardstick
        return "keep" if has_evidence and not self.may_break_promise and not self.close_rivals else "unknown"

    # The labels

    @property
    def n_labelled(self) -> int:
        """How many rows have a label."""
        return int(self.case.is_labelled.sum())

    @property
    def assumed_shares(self) -> Array:
        """The classes' shares as the model takes them to be."""
        return self.model.priors_ if self.model.base_rates_ is None else self.model.base_rates_

    @cached_property
    def outcome_shift(self) -> OutcomeShift | None:
        """The class whose share has changed most clearly, if that is beyond chance and by more than a tenth."""
        training = self.model.distributions_.training
        if self.cost is None or not training.size or self.case.log is not None:  # other actions, other outcomes
            return None
        if not self.covers_promised_rows:
            return None
        assumed = self.assumed_shares
        rises = self.case.class_shares[: len(assumed)] - assumed
        errors_then = np.sqrt(assumed * (1 - assumed) / (training.n_groups or training.size))
        label = int((rises / errors_then).argmax())
        if len(assumed) == 2:  # the rarer class is the one that people speak of, whether it rises or falls
            label = int(assumed.argmin())

        is_of_class = np.eye(len(self.case.classes))[None]
        ledger = self.case.seen().with_table(is_of_class)
        share = ledger.cost(np.full(self.n_labelled, label))
        margin_now = share.value - share.low if rises[label] > 0 else share.high - share.value
        margin = _SHIFT_STRETCH * np.hypot(margin_now, -normal_quantile(LEVEL / 2) * errors_then[label])
        has_shifted = abs(rises[label]) > max(margin, TOLERANCE * assumed[label])
        return OutcomeShift(label, share.value, float(assumed[label])) if has_shifted else None

    @cached_property
    def label_gap(self) -> LabelGap | None:
        """The action on which having a label depends. Either the model's or today's may be the one that was taken."""
        if self.case.seen_weight is not None:  # the explored rows make up for it
            return None
        return self._find_label_gap(np.ones(len(self.case.actual), bool))

    def _find_label_gap(self, rows: Array) -> LabelGap | None:
        periods = None if self._periods is None else self._periods.numbers[rows]
        groups = None if self._groups is None else self._groups[rows]
        for actions in (self.case.taken, self.answers.chosen, self.case.current):
            gap = (
                None if actions is None else find_label_gap(self.case.is_labelled[rows], actions[rows], periods, groups)
            )
            if gap:
                return gap
        return None

    @cached_property
    def lone_class(self) -> int | None:
        """The one class that has labels, if it is a rare one and other rows have none: only frauds were recorded."""
        present = np.flatnonzero(self.case.class_shares)
        if self.case.is_labelled.all() or len(present) != 1:
            return None
        return None if present[0] == self.assumed_shares.argmax() else int(present[0])

    # The cost

    @cached_property
    def cost_of_labelled(self) -> Estimate | None:
        """What the answers to the rows that have a label cost."""
        return self.answers.paid() if self.case.is_labelled.any() else None

    @property
    def _labels_stand_for_all(self) -> bool:
        return bool(self.n_labelled) and not (self.label_gap or self.reopened_gap) and self.lone_class is None

    @cached_property
    def untried_share(self) -> float:
        """The share of the labelled rows on which the log does not show what the model's answer does."""
        return self.case.seen().untried_share(self.answers.chosen[self.case.is_labelled]) if self.n_labelled else 0.0

    @property
    def cost(self) -> Estimate | None:
        """The cost per row of the model's own answers, if the rows that have a label can show it."""
        return self.cost_of_labelled if self._labels_stand_for_all and self.untried_share <= MOST_UNTRIED else None

    @cached_property
    def paid(self) -> Estimate | None:
        """The cost per row of the actions that were taken. Where those are not known, it is the `cost`."""
        if self.case.taken is None or not self._labels_stand_for_all:
            return self.cost
        return self._as_taken.take(self.case.is_labelled).cost(np.zeros(self.n_labelled, int))

    @cached_property
    def _as_taken(self) -> Ledger:
        return ledger_as_taken(self.case)

    @property
    def overruled_share(self) -> float:
        """The share of the rows that got another action than the model's."""
        if self.case.taken is None:
            return 0.0
        return float(np.average(self.case.taken != self.answers.chosen, weights=self.case.weight))

    @property
    def taken_shares(self) -> dict[str, float] | None:
        """The share of the rows on which each action was taken."""
        return None if self.case.taken is None else self.case.by_action(self.case.ledger.action_shares(self.case.taken))

    @cached_property
    def departures(self) -> list[Departure]:
        """The steps from the model's own actions to those that were taken."""
        return find_departures(self.case, self._stages, self._find_shown_rows())

    def _find_shown_rows(self) -> ShownRows | None:
        case = self.case
        if self._labels_stand_for_all:
            return ShownRows(np.ones(len(case.actual), bool), 1.0)
        if case.taken is None or not self.label_gap or case.log is not None or self.lone_class is not None:
            return None
        rows = ~np.isin(case.taken, actions_that_hide(case.taken, case.is_labelled))
        return None if self._find_label_gap(rows) else ShownRows(rows, float(np.average(rows, weights=case.weight)))

    @cached_property
    def expected_cost(self) -> Estimate:
        """The model's own estimate for all the rows. Its interval assumes that the probabilities are right."""
        return self.answers.expectations.cost(self.answers.chosen)

    @cached_property
    def periods(self) -> list[Period]:
        """The costs in each period; none without times."""
        if self._periods is None:
            return []
        return [self._period(name, self._periods.numbers == number) for number, name in enumerate(self._periods.names)]

    def _period(self, name: str, rows: Array) -> Period:
        labelled = rows & self.case.is_labelled

        def cost_on(ledger: Ledger, answers: Array) -> Estimate:
            if self._groups is None:  # a period has too few stretches of time to resample
                ledger = replace(ledger, blocks=ledger.rows)
            return ledger.cost(answers)

        cost = own = (
            cost_on(self.case.seen(rows), self.answers.chosen[labelled]) if self.cost and labelled.any() else None
        )
        if self.case.taken is not None and self.paid and labelled.any():
            cost = cost_on(self._as_taken.take(labelled), np.zeros(labelled.sum(), int))
        return Period(name, int(rows.sum()), int(labelled.sum()), cost, own, self.answers.expected(rows))

    # The promise

    @property
    def promised(self) -> Estimate | None:
        """What the comparison said that the model would cost, under its own costs."""
        promise = self.model.promise_
        return None if promise is None else Estimate(promise.cost, promise.low, promise.high)

    @property
    def covers_promised_rows(self) -> bool:
        """Whether the hard rules hide so few outcomes that the cost is of the rows that the promise was made for."""
        return self.case.barred_share <= MOST_UNTRIED

    @property
    def comparable_promise(self) -> Estimate | None:
        """The promise, if it may stand beside the other figures because it is in the same costs, and of such rows."""
        return self.promised if self.has_own_costs and self.covers_promised_rows else None

    @cached_property
    def own_answers(self) -> Answers | None:
        """The answers under the model's own costs, unless the rows lack a column or have a class beyond those."""
        if self.has_own_costs:
            return self.answers
        if self.case.log is not None and self.case.costs.actions != self.model.costs_.actions:
            return None
        try:
            return Answers.of(self.model, replace(self.case, costs=self.model.costs_), self._query)
        except MisclassError:
            return None

    @cached_property
    def cost_as_promised(self) -> Estimate | None:
        """The cost per row under the costs that the promise was made in, if there is one to check."""
        if self.promised is None or self.cost is None or self.own_answers is None or not self.covers_promised_rows:
            return None
        return self.cost if self.has_own_costs else self.own_answers.paid()

    @property
    def breaks_promise(self) -> bool:
        """Whether the cost `exceeds` the promise."""
        return bool(self.cost_as_promised and self.promised and exceeds(self.cost_as_promised, self.promised))

    @cached_property
    def may_break_promise(self) -> bool:
        """Whether the rows leave room for a cost far above the promise, although they do not prove it."""
        cost, promised = self.cost_as_promised, self.promised
        if cost is None or promised is None or self.own_answers is None:
            return False
        excess = cost.value - promised.value
        if self.outcome_shift and excess > TOLERANCE * abs(promised.value):  # then it has a cause other than chance
            return True

        ledger = self.own_answers.case.seen()
        constant_cost = np.average(ledger.costs, axis=0, weights=ledger.weight).min()
        far = _FAR_ABOVE * max(abs(promised.value), _SHARE_OF_SAVING * (constant_cost - promised.value))
        return bool(excess > far or cost.high - promised.value > 2 * far)

    @property
    def expected_when_compared(self) -> Estimate | None:
        """What the model expected of its comparison's rows, if that is in the same costs.

        The margins are those of the cost paid then, which varies more.
        """
        promise = self.model.promise_
        if promise is None or not self.has_own_costs:
            return None
        return Estimate(
            *(promise.expected_cost + end - promise.cost for end in (promise.cost, promise.low, promise.high))
        )

    @property
    def expects_more(self) -> bool:
        """Whether the model expects these rows to cost clearly more than it expected of those it was compared on."""
        return bool(self.expected_when_compared and exceeds(self.expected_cost, self.expected_when_compared))

    # The rivals

    @cached_property
    def rivals(self) -> dict[str, Rival]:
        """Today's decisions as `current` if they are known, and the cheapest single answer as `constant`.

        With uplift, a rival counts only if the log shows what its actions do.
        """
        if self.cost is None:
            return {}
        labelled = self.case.is_labelled
        ledger, chosen = self.case.seen(), self.answers.chosen[labelled]
        open_actions = self.case.open_actions(self._limits)
        is_tried = [ledger.untried_share(np.full(len(chosen), action)) <= MOST_UNTRIED for action in open_actions]
        open_actions = open_actions[np.array(is_tried, bool)]
        n_rivals = len(open_actions) + (self.case.current is not None)

        def rival(action: int | None, answers: Array) -> Rival:
            saving = ledger.saving(chosen, answers)
            return Rival(action, ledger.mean(answers), saving, is_loss(saving, n_rivals))

        rivals = {}
        if self.case.current is not None and ledger.untried_share(self.case.current[labelled]) <= MOST_UNTRIED:
            rivals["current"] = rival(None, self.case.current[labelled])
        if constant := self.case.cheapest_constant(ledger, open_actions, self.answers.policy):
            rivals["constant"] = rival(*constant)
        return rivals

    @property
    def close_rivals(self) -> list[Rival]:
        """The rivals that may be much cheaper than the model.

        A few explored rows can never rule that out. So beside a promise that holds, they must also point to it.
        """
        is_explored = self.case.log is not None or self.case.seen_weight is not None
        must_point_to_it = is_explored and self.cost_as_promised is not None
        close = [rival for rival in self.rivals.values() if rival.is_close]
        return [rival for rival in close if rival.saving.value < 0] if must_point_to_it else close

    @property
    def lacks_a_yardstick(self) -> bool:
        """Whether a log shows no rival's cost, and there is no promise either."""
        return self.case.log is not None and not self.rivals and self.cost_as_promised is None

    # What needs no labels

    @cached_property
    def drift(self) -> list[Drift]:
        """How far each column has moved; nothing if the model does not know its training rows' distributions."""
        if not self.model.distributions_.n_columns:
            return []
        model, case = self.model, self.case
        return measure_drift(model.distributions_, model.encoder_, self._query, case.weight, case.data.groups)

    @property
    def drifted(self) -> list[Drift]:
        """The columns that have moved beyond chance."""
        return [drift for drift in self.drift if drift.is_beyond_chance]

    @cached_property
    def audit(self) -> Audit:
        """How the model's own answers treat the audited groups. Costs and classes need labels that stand for all."""
        seen, taken = self.case.seen() if self.cost else None, None
        if self.overruled_share:
            taken = Taken(self.case.taken, self._as_taken.take(self.case.is_labelled) if self.paid else None)
        return Audit.of(self.case, self._audited, self.case.ledger, self.answers.chosen, seen, taken)

    @cached_property
    def limit_use(self) -> list[tuple[Limit, Estimate]]:
        """Give each of the model's limits with how much of it the answers use, per row."""
        ledger, chosen = self.case.ledger, self.answers.chosen
        return [(limit, self.case.use_per_row(limit, ledger, chosen)) for limit in self._limits]

    @property
    def _limits(self) -> tuple[Limit, ...]:
        return self.answers.policy.limits
