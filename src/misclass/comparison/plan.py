"""The plan of `compare`: which methods, on which splits."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from misclass.aliases import Classifier
from misclass.arrays import Array
from misclass.comparison.intake import Intake
from misclass.comparison.settings import ComparisonSettings
from misclass.deadlines import NEVER, Deadline
from misclass.errors import MisclassError, listing, require_known
from misclass.features.rows import Rows, Split
from misclass.methods.base import CostClassifier
from misclass.methods.min_risk import MinimumRiskClassifier
from misclass.methods.registry import BOOSTING, METHODS, MINIMUM_RISK, NETWORKS
from misclass.methods.scores import ScoresClassifier
from misclass.names import positions
from misclass.runner.importing import is_reference, named_estimator
from misclass.runner.units import Task, Unit, Work
from misclass.seeds import derive, generator

BASELINES = ["constant", "cost-blind"]
CURRENT = "current"  # today's decisions
SCORES = "scores"  # an existing model's
_SMALL = 2_000  # rows
_LARGE = 20_000
_ALWAYS = [*(name for name, method in METHODS.items() if method.family == MINIMUM_RISK), "threshold-moving"]
_UNLESS_LARGE = ["soft-ensemble", "cost-loss-network", "adac2", "adamec"]
_SHARING_FAMILIES = (MINIMUM_RISK, NETWORKS)  # their methods reuse each other's learners
_QUICK_AND_GOOD = "min-risk-gbdt"
_SETTING = "given"  # the name of the one cost setting


class Splits(NamedTuple):
    """The `outer` splits rank the methods. The first `n_folds` of them and the `inner` ones judge the choice."""

    outer: list[Split]
    inner: list[Split]
    n_folds: int
    description: str


@dataclass
class ComparisonPlan:
    """What a comparison will run.

    Attributes
    ----------
    intake : Intake
        The table and its costs.
    tasks : dict of str to Task
        The methods on the board, by name.
    skipped : dict of str to str
        Those that are not, with the reason.
    remarks : dict of str to str
        What must be said beside a method's cost.
    settings : ComparisonSettings
        What was asked for.
    splits : Splits
        What they are all tested on.
    seed : int
        The root of all random numbers.
    deadline : Deadline
        When the time limit ends.
    most_rows : int, optional
        No model learns from more, if there is no time for all.
    """

    intake: Intake
    tasks: dict[str, Task]
    skipped: dict[str, str]
    remarks: dict[str, str]
    settings: ComparisonSettings
    splits: Splits
    seed: int
    deadline: Deadline = NEVER
    most_rows: int | None = None

    def units(self) -> list[Unit]:
        """Make a unit for each split and each bundle of methods that share work."""
        units = self._units(self.splits.outer, self.tasks, purpose="scores", title="split")
        units += self._units(self.splits.inner, self._inner_tasks(), purpose="inner", title="inner split")
        if self.deadline.exists:
            order = self.in_order_of_use()
            units.sort(key=lambda unit: (is_a_repeat(unit), order.index(unit.work.tasks[0].method)))
        return units

    def in_order_of_use(self) -> list[str]:
        """List the methods as a time limit takes them: the baselines, a quick and good one, and the others as given."""
        first = [name for name in (*BASELINES, _QUICK_AND_GOOD) if name in self.tasks]
        return list(dict.fromkeys([*first, *self.tasks]))

    def without_repeats(self) -> "ComparisonPlan":
        """Give the plan that goes through the folds once."""
        outer = self.splits.outer[: self.splits.n_folds]
        description = _description(self.intake, self.splits.n_folds, n_repeats=1)
        return replace(self, splits=self.splits._replace(outer=outer, description=description))

    def sampled(self, rows: Array) -> Array:
        """Give at most `most_rows` of some row numbers, with each class at about its share."""
        if self.most_rows is None:
            return rows
        order = Rows.of_labels(self.intake.actual[rows]).sampling_order(generator(self.seed, "sample"))
        return np.sort(rows[order[: self.most_rows]])

    def on_cpu(self) -> "ComparisonPlan":
        """Give the plan for the refit on this machine, which need not have the device of a cluster's workers."""
        return replace(self, tasks=self._tasks_with("device", "cpu"))

    def _inner_tasks(self) -> dict[str, Task]:
        """On few rows, chance decides among close methods, so that a choice made with less effort is as good."""
        may_spare_effort = len(self.intake.actual) <= _SMALL and self.settings.effort == "normal"
        return self._tasks_with("effort", "low") if may_spare_effort else self.tasks

    def _tasks_with(self, parameter: str, value: str) -> dict[str, Task]:
        return {
            name: replace(task, params=task.params | {parameter: value}) if parameter in task.params else task
            for name, task in self.tasks.items()
        }

    def _units(self, splits: list[Split], tasks: dict[str, Task], purpose: str, title: str) -> list[Unit]:
        units = []
        for number, split in enumerate(splits):
            seed = derive(self.seed, purpose, number)
            repeat = number // self.splits.n_folds
            sample = split._replace(train=self.sampled(split.train))
            for name, bundle in self._bundles(tasks).items():
                work = Work([sample], [seed], bundle, self.intake.drop, keep_probabilities=True, tolerate_failures=True)
                units.append(Unit(f"{name}, {title} {number}", self.intake.data, repeat, work, purpose))
        return units

    def _bundles(self, tasks: dict[str, Task]) -> dict[str, list[Task]]:
        bundles = defaultdict(list)
        for name, task in tasks.items():
            bundles[name if task.estimator is not None else self._bundle_of(name)].append(task)
        return bundles

    def _bundle_of(self, method: str) -> str:
        if self.deadline.exists and method == _QUICK_AND_GOOD:
            return method  # so that it does not wait for the others
        if not self.deadline.exists and len(self.intake.actual) <= _SMALL:
            return "built-in methods"  # on so few rows, encoding them is much of a quick method's work
        family = METHODS[method].family
        return family if family in _SHARING_FAMILIES else method


def is_a_repeat(unit: Unit) -> bool:
    """Tell whether a unit only steadies the ranking, by testing on folds that were drawn once more."""
    return unit.purpose == "scores" and unit.repeat > 0


def plan_comparison(
    intake: Intake,
    settings: ComparisonSettings,
    seed: int,
    device: str = "cpu",
    estimators: Mapping[str, Classifier] | None = None,
) -> ComparisonPlan:
    """Choose what the settings leave open, by the size of the table. `estimators` are the user's own, by name."""
    built_in, estimators = _with_named_estimators(settings.methods or [], estimators or {})
    names, skipped = _method_names(built_in, len(intake.actual), has_estimators=bool(estimators))
    plan = ComparisonPlan(intake, {}, skipped, {}, settings, _splits(intake, settings, seed), seed)
    _require_open_action(intake)

    on_the_board = set(names)
    if intake.current is not None:
        on_the_board.add(CURRENT)
    if intake.scores:
        on_the_board.add(SCORES)
    if taken := set(estimators) & on_the_board:
        raise MisclassError(f"The name {listing(taken)} is on the board already. Give your estimator another.")
    for name in names:
        _add_built_in(plan, name, device)
    if intake.scores:
        _add_own(plan, SCORES, ScoresClassifier(*intake.scores))
    for name, estimator in estimators.items():
        _add_own(plan, name, estimator)
    return plan


def _decision_params(intake: Intake) -> dict[str, Any]:
    """Give the limits and base rates as parameters of an estimator, in a form that a result's key can hold."""
    params = {"limits": [str(limit) for limit in intake.limits], "base_rates": intake.base_rates}
    return {name: value for name, value in params.items() if value}


def _add_built_in(plan: ComparisonPlan, name: str, device: str) -> None:
    intake = plan.intake
    method = METHODS[name]
    if method.two_classes_only and len(intake.classes) > 2:
        plan.skipped[name] = f"It takes two classes, and there are {len(intake.classes)}."
        return
    if intake.costs.other_actions and not method.rule.takes_other_actions:
        plan.skipped[name] = "It can only answer with classes, and the costs have other actions."
        return

    params = {"device": device, "effort": plan.settings.effort} | _decision_params(intake)
    if method.family == BOOSTING:
        params["negative_cost"] = "cv"
    if name != "constant" and intake.costs.columns and method.uses_class_means:
        plan.remarks[name] = "trained on class means of the costs"
    plan.tasks[name] = Task(name, _SETTING, intake.costs, method.accepted(params))


def _add_own(plan: ComparisonPlan, name: str, estimator: Classifier) -> None:
    """Add a user's estimator. One that knows nothing of actions or limits lends its probabilities to minimum risk."""
    intake = plan.intake
    knows_the_decision = any(isinstance(part, CostClassifier) for part in [estimator, *estimator.get_params().values()])
    if not knows_the_decision and (intake.costs.other_actions or intake.limits):
        if hasattr(estimator, "predict_proba"):
            estimator = MinimumRiskClassifier(estimator, calibration="sigmoid")
            plan.remarks[name] = "its probabilities are calibrated, and minimum risk chooses the action"
        elif intake.limits:
            plan.skipped[name] = "It has no predict_proba, so it cannot be held to the limits."
            return
    params = _decision_params(intake)
    plan.tasks[name] = Task(name, _SETTING, intake.costs, params, estimator=estimator, keeps_own_costs=True)


def _require_open_action(intake: Intake) -> None:
    """Refuse limits that leave no action open to all rows, since there would be no `constant` to measure against."""
    has_room = defaultdict(list)
    for limit in intake.limits:
        [action] = positions([limit.action], intake.actions)
        has_room[action].append(np.average(limit.use(intake.data.X), weights=intake.weight) <= (limit.rate or 0))
    if not any(all(has_room[action]) for action in range(len(intake.actions))):
        raise MisclassError(
            f"The limits {listing(intake.limits)} cannot all hold while each row is decided alone: no action is left "
            "for a row when the others are full. Leave one action without a limit; predict can then hold it to one."
        )


def _with_named_estimators(
    methods: list[str], estimators: Mapping[str, Classifier]
) -> tuple[list[str], dict[str, Classifier]]:
    """Import each `module:Name` among the methods. Gives the other methods, and all the user's estimators."""
    all_estimators = dict(estimators)
    for reference in filter(is_reference, methods):
        name, estimator = named_estimator(reference)
        if name in all_estimators or name in METHODS:
            raise MisclassError(f"{reference} would be called {name!r}, as another method is. Give it another name.")
        all_estimators[name] = estimator
    return [method for method in methods if not is_reference(method)], all_estimators


def _method_names(names: list[str], n_rows: int, has_estimators: bool) -> tuple[list[str], dict[str, str]]:
    """Give the built-in methods to run, baselines first, and the usual ones that are left out, with the reason."""
    if names == ["all"]:
        return [*BASELINES, *METHODS], {}
    if names or has_estimators:
        require_known("method", names, METHODS)
        return [*BASELINES, *names], {}
    if n_rows <= _LARGE:
        return [*BASELINES, *_ALWAYS, *_UNLESS_LARGE], {}
    reason = f"It is slow, so above {_LARGE:,} rows it runs only when it is named in --methods."
    return [*BASELINES, *_ALWAYS], dict.fromkeys(_UNLESS_LARGE, reason)


def _splits(intake: Intake, settings: ComparisonSettings, seed: int) -> Splits:
    rows = Rows.of_labels(intake.actual, intake.data.groups, intake.data.time)
    n_folds = settings.folds or 5
    usual_repeats = 2 if len(rows) <= _SMALL and rows.time is None else 1
    n_repeats = settings.repeats or usual_repeats
    if len(rows) < 2 * n_folds:
        raise MisclassError(
            f"{len(rows)} rows are too few for {n_folds} folds. Bring more rows, or ask for fewer folds."
        )
    if rows.time is not None and n_repeats > 1:
        raise MisclassError("Folds in time order cannot be repeated. Leave out the repeats.")

    rngs = [generator(seed, "folds", repeat) for repeat in range(n_repeats)]
    outer = [split for rng in rngs for split in rows.splits(n_folds, rng)]
    for split in outer:
        seen_classes = np.unique(rows.y[split.train])
        if len(seen_classes) < 2:
            raise MisclassError(
                f"One fold would train on the class {listing(intake.classes[seen_classes])} alone. The other classes "
                "need more rows, groups or early examples; fewer folds may help."
            )

    n_blocks = 5 if len(rows) <= _LARGE else 3
    nested = rows.nested_splits(outer[:n_folds], n_blocks, rngs[0])
    inner = [split for split in nested if len(split.test) and len(np.unique(rows.y[split.train])) > 1]
    return Splits(outer, inner, n_folds, _description(intake, n_folds, n_repeats))


def _description(intake: Intake, n_folds: int, n_repeats: int) -> str:
    if intake.data.time is not None:
        return f"{n_folds} folds in time order, each trained on all earlier rows."
    kind = "stratified by class"
    if intake.given_groups is not None:
        kind = "that keep each group together"
    elif intake.data.groups is not None:
        kind = "that keep the copies of a row together"
    repeated = f", repeated {n_repeats} times" if n_repeats > 1 else ""
    return f"{n_folds} folds {kind}{repeated}."
