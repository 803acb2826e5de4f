"""The plan of `compare`: which methods, on which splits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from misclass._utils.aliases import Classifier
from misclass._utils.arrays import Array
from misclass._utils.deadlines import NEVER, Deadline
from misclass._utils.messages import warn
from misclass._utils.seeds import derive, generator
from misclass._utils.spelling import option
from misclass.data.rows import Rows, Split
from misclass.errors import MisclassError, listing, require_known
from misclass.estimators.base import CostClassifier
from misclass.estimators.min_risk import MinimumRiskClassifier
from misclass.estimators.registry import BOOSTING, METHODS, MINIMUM_RISK, NETWORKS, UPLIFT, UPLIFT_METHODS, all_methods
from misclass.estimators.scores import ScoresClassifier
from misclass.estimators.uplift import SingleActionClassifier, UpliftClassifier
from misclass.io.schema import as_types
from misclass.learners.user_estimators import require_classifier
from misclass.runner.units import Task, Unit, Work
from misclass.runner.user_estimators import import_estimator, is_reference
from misclass.workflows.case import Case
from misclass.workflows.compare.inputs import CompareInputs
from misclass.workflows.compare.monotone import MonotoneColumns
from misclass.workflows.compare.splits import LARGE_TABLE, SMALL_TABLE, Splits, make_splits
from misclass.workflows.options import CompareOptions

CONSTANT = "constant"
BASELINES = [CONSTANT, "cost-blind"]
CURRENT = "current"  # today's decisions
SCORES = "scores"  # an existing model's
FAVOURITE = "auto"  # the cheapest in the benchmarks
FOLDS_BEFORE_A_DROP = 2
_ALWAYS = [name for name, method in METHODS.items() if method.family == MINIMUM_RISK]
_RACED = ["cost-loss-network"]  # it seldom wins, and shares no work with the favourite
_SHARING_FAMILIES = (MINIMUM_RISK, NETWORKS, UPLIFT)  # their methods reuse each other's learners
_QUICK_AND_GOOD = "min-risk-gbdt"
_BLEND = "uplift"
_SETTING = "given"  # the name of the one cost setting


@dataclass
class ComparisonPlan:
    """What a comparison will run.

    Attributes
    ----------
    inputs : CompareInputs
        The table and its costs.
    options : CompareOptions
        What was asked for.
    splits : Splits
        What all methods are tested on.
    deadline : Deadline
        When the time limit ends.
    tasks : dict of str to Task
        The methods on the board, by name.
    skipped : dict of str to str
        Those that are not, with the reason.
    remarks : dict of str to str
        What must be said beside a method's cost.
    members : list of str
        The methods that are on the board only as parts of another, and cannot win.
    raced : list of str
        The methods that are dropped as soon as they are beaten.
    beaten : list of str
        The methods on the board that are too dear for any fold to choose, or have failed. They need no inner splits.
    most_rows : int, optional
        No model learns from more, if there is no time for all.
    warnings : list of str
        What has come up during the work.
    monotone : MonotoneColumns, optional
        Those that every method on the board keeps monotone.
    """

    inputs: CompareInputs
    options: CompareOptions
    splits: Splits
    deadline: Deadline = NEVER
    tasks: dict[str, Task] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)
    members: list[str] = field(default_factory=list)
    raced: list[str] = field(default_factory=list)
    beaten: list[str] = field(default_factory=list)
    most_rows: int | None = None
    warnings: list[str] = field(default_factory=list)
    monotone: MonotoneColumns | None = None

    @property
    def case(self) -> Case:
        """The table and its costs."""
        return self.inputs.case

    @property
    def has_race(self) -> bool:
        """Whether folds can rule a method out. Early periods say little about late ones, and uplift is too noisy."""
        return self.case.data.time is None and not self.options.uplift

    @property
    def repeats_only_an_upset(self) -> bool:
        """Whether the folds are repeated only if another method leads the favourite, to see if that was luck."""
        return self.options.repeats is None and not self.options.methods

    def warn(self, warning: str) -> None:
        """Say what may be wrong, unless that has been said, and keep it for the report."""
        if warning not in (*self.case.data.warnings, *self.warnings):
            self.warnings.append(warning)
            warn([warning])

    def units(self) -> list[Unit]:
        """Make a unit for each split and each bundle of methods that share work."""
        units = self._units(self.splits.outer, self.tasks, purpose="scores", title="split")
        units += self._units(self.splits.inner, self._inner_tasks(), purpose="inner", title="inner split")
        if self.deadline.exists:
            order = self.in_order_of_use()
            units.sort(key=lambda unit: (_is_a_repeat(unit), order.index(unit.work.tasks[0].method)))
        return units

    def in_order_of_use(self) -> list[str]:
        """List the methods as a time limit takes them: the baselines, a quick and good one, and the others as given."""
        first = [name for name in (*BASELINES, _QUICK_AND_GOOD) if name in self.tasks]
        return list(dict.fromkeys([*first, *self.tasks]))

    def without(self, reasons: dict[str, str]) -> "ComparisonPlan":
        """Give the plan that skips some more methods, each for its reason."""
        tasks = {name: task for name, task in self.tasks.items() if name not in reasons}
        return replace(self, tasks=tasks, skipped=self.skipped | reasons)

    def without_repeats(self) -> "ComparisonPlan":
        """Give the plan that goes through the folds once."""
        return replace(self, splits=self.splits._replace(outer=self.splits.outer[: self.splits.n_folds]))

    def sample(self, rows: Array) -> Array:
        """Give at most `most_rows` of some row numbers, with each class at about its share."""
        if self.most_rows is None:
            return rows
        order = Rows.of_labels(self.case.actual[rows]).sampling_order(generator(self.options.seed, "sample"))
        return np.sort(rows[order[: self.most_rows]])

    def on_cpu(self) -> "ComparisonPlan":
        """Give the plan for the refit on this machine, which need not have the device of a cluster's workers."""
        return replace(self, tasks=self._tasks_with("device", "cpu"))

    def quick_task(self, name: str) -> Task:
        """Give a method's task at low effort, for the checks that fit it again."""
        return self._tasks_with("effort", "low")[name]

    def _inner_tasks(self) -> dict[str, Task]:
        """Give the methods among which the inner splits must choose.

        They are close, or they would be beaten. Chance then decides much, so a choice made with less effort will do.
        """
        contenders = [name for name in self.tasks if name not in self.beaten]
        needed = contenders if len(contenders) > 1 else []
        if self.deadline.exists:  # which may yet cut off the method that beat the others
            needed += [name for name in self.tasks if name not in self.raced]
        return {name: task for name, task in self._tasks_with("effort", "low").items() if name in needed}

    def _tasks_with(self, parameter: str, value: str) -> dict[str, Task]:
        return {
            name: replace(task, params=task.params | {parameter: value}) if parameter in task.params else task
            for name, task in self.tasks.items()
        }

    def _units(self, splits: list[Split], tasks: dict[str, Task], purpose: str, title: str) -> list[Unit]:
        units = []
        for number, split in enumerate(splits):
            seed = derive(self.options.seed, purpose, number)
            repeat = number // self.splits.n_folds
            sample = split._replace(train=self.sample(split.train))
            for name, bundle in self._bundles(tasks).items():
                work = Work([sample], [seed], bundle, keep_probabilities=True, tolerate_failures=True)
                stage = self._stage(name in self.raced, purpose, number)
                units.append(Unit(f"{name}, {title} {number}", self.case.data, repeat, work, purpose, stage))
        return units

    def _stage(self, is_raced: bool, purpose: str, number: int) -> int:
        """Let a unit wait for the folds that can show it to be needless.

        Stage 0 waits for nothing. A raced method's fold N has the stage N, and so waits for its first N folds.
        """
        after_the_folds = self.splits.n_folds
        if not self.has_race:
            return 0
        if purpose == "inner":
            return 0 if self.deadline.exists and not is_raced else after_the_folds
        if number >= self.splits.n_folds:  # a repeat, which a time limit takes last
            return after_the_folds + self.deadline.exists
        return number if is_raced and number >= FOLDS_BEFORE_A_DROP else 0

    def _bundles(self, tasks: dict[str, Task]) -> dict[str, list[Task]]:
        bundles = defaultdict(list)
        for name, task in tasks.items():
            bundles[name if task.estimator is not None else self._bundle_of(name)].append(task)
        return bundles

    def _bundle_of(self, method: str) -> str:
        if method in self.raced or (self.deadline.exists and method == _QUICK_AND_GOOD):
            return method  # so that it does not wait for the others, nor they for it
        if not self.deadline.exists and len(self.case.actual) <= SMALL_TABLE:
            return "built-in methods"  # on so few rows, encoding them is much of a quick method's work
        family = all_methods()[method].family
        return family if family in _SHARING_FAMILIES else method


def _is_a_repeat(unit: Unit) -> bool:
    """Tell whether a unit only steadies the ranking, by testing on folds that were drawn once more."""
    return unit.purpose == "scores" and unit.repeat > 0


def plan_comparison(inputs: CompareInputs, options: CompareOptions, deadline: Deadline = NEVER) -> ComparisonPlan:
    """Choose what the options leave open, by the size of the table."""
    built_in, estimators = _built_in_and_own(options.methods or [])
    _require_of_one_kind(built_in, estimators, options.uplift)
    skipped: dict[str, str] = {}
    if options.uplift:
        names = _uplift_method_names(built_in, has_estimators=bool(estimators))
    else:
        names, skipped = _method_names(built_in, len(inputs.case.data), has_estimators=bool(estimators))
    plan = ComparisonPlan(inputs, options, make_splits(inputs.case.data, options), deadline, skipped=skipped)
    if not options.methods:
        plan.raced = [name for name in names if name in _RACED]

    on_the_board = set(names)
    if inputs.case.current is not None:
        on_the_board.add(CURRENT)
    if inputs.scores:
        on_the_board.add(SCORES)
    if taken := set(estimators) & on_the_board:
        raise MisclassError(f"The name {listing(taken)} is on the board already. Give your estimator another.")
    for name in names:
        if options.uplift and name == CONSTANT:
            _add_own(plan, name, SingleActionClassifier())
        else:
            _add_built_in(plan, name)
    if inputs.scores:
        _add_own(plan, SCORES, ScoresClassifier(*inputs.scores))
    for name, estimator in estimators.items():
        _add_own(plan, name, estimator)
    plan.monotone = MonotoneColumns.of(options, inputs.case.data)
    if plan.monotone:
        plan.tasks, unable = plan.monotone.restrict(plan.tasks, plan.skipped)
        plan.skipped |= unable

    if _BLEND in names:
        plan.members = [name for name in UPLIFT_METHODS if name in names and name != _BLEND]
    if options.uplift and len(plan.tasks) - len(plan.members) == 2:  # one model, so there is no choice to judge
        plan.splits = plan.splits._replace(inner=[])
    return plan


def _require_of_one_kind(built_in: list[str], estimators: dict[str, Classifier], is_uplift: bool) -> None:
    """Refuse uplift methods without uplift, and all others with it."""
    kinds = {name: name in UPLIFT_METHODS for name in built_in if name in all_methods() and name != CONSTANT}
    kinds |= {name: isinstance(estimator, UpliftClassifier) for name, estimator in estimators.items()}
    if not (others := [name for name, learns_effects in kinds.items() if learns_effects != is_uplift]):
        return
    if is_uplift:
        raise MisclassError(
            f"With {option('uplift', True)} a method must learn what the actions change, and {listing(others)} cannot. "
            f"Choose from {listing(UPLIFT_METHODS)}."
        )
    raise MisclassError(f"The method {listing(others)} needs {option('uplift', True)} and {option('taken')}.")


def _uplift_method_names(names: list[str], has_estimators: bool) -> list[str]:
    names = [name for name in names if name != CONSTANT]
    if names == ["all"] or not (names or has_estimators):
        return [CONSTANT, *UPLIFT_METHODS]
    require_known("method", names, UPLIFT_METHODS)
    return [CONSTANT, *names]


def _shared_params(plan: ComparisonPlan) -> dict[str, Any]:
    """Give the options that are parameters of every estimator."""
    data = plan.case.data
    params = {
        "limits": list(plan.case.limits),
        "never": [rule.text for rule in plan.case.never],
        "require": [requirement.text for requirement in plan.case.requirements],
        "base_rates": plan.case.base_rates,
        "types": as_types(plan.options.types),
        "missing": {name: list(codes) for name, codes in data.schema.missing_codes.items() if name in data.X},
    }
    return {name: value for name, value in params.items() if value}


def _add_built_in(plan: ComparisonPlan, name: str) -> None:
    case = plan.case
    method = all_methods()[name]
    if method.two_classes_only and len(case.classes) > 2:
        plan.skipped[name] = f"It takes two classes, and there are {len(case.classes)}."
        return
    if case.costs.other_actions and not method.rule.takes_other_actions:
        plan.skipped[name] = "It can only answer with classes, and the costs have other actions."
        return

    params = {"device": plan.options.device, "effort": plan.options.effort} | _shared_params(plan)
    if method.family == BOOSTING:
        params["negative_cost"] = "cv"
    if name != CONSTANT and case.costs.columns and method.uses_class_means:
        plan.remarks[name] = "trained on class means of the costs"
    plan.tasks[name] = Task(name, _SETTING, case.costs, method.accepted(params))


def _add_own(plan: ComparisonPlan, name: str, estimator: Classifier) -> None:
    """Add a user's estimator. One that knows nothing of actions or prices lends its probabilities to minimum risk."""
    case = plan.case
    knows_the_decision = any(isinstance(part, CostClassifier) for part in [estimator, *estimator.get_params().values()])
    if not knows_the_decision and (case.costs.other_actions or case.limits or case.requirements):
        if hasattr(estimator, "predict_proba"):
            estimator = MinimumRiskClassifier(estimator, calibration="sigmoid")
            plan.remarks[name] = "its probabilities are calibrated, and minimum risk chooses the action"
        elif case.limits or case.requirements:
            terms = "limits" if case.limits else "requirements"
            plan.skipped[name] = f"It has no predict_proba, so it cannot be held to the {terms}."
            return
    params = _shared_params(plan)
    plan.tasks[name] = Task(name, _SETTING, case.costs, params, estimator=estimator, keeps_own_costs=True)


def _built_in_and_own(methods: Sequence[str] | Mapping[str, Any]) -> tuple[list[str], dict[str, Classifier]]:
    """Give the names of the built-in methods, and the user's estimators by name. Each `module:Name` is imported."""
    entries = methods if isinstance(methods, Mapping) else dict.fromkeys(methods)
    names = [str(name) for name, estimator in entries.items() if estimator is None]
    estimators = {str(name): estimator for name, estimator in entries.items() if estimator is not None}
    for estimator in estimators.values():
        require_classifier(estimator)

    for reference in filter(is_reference, names):
        name, estimator = import_estimator(reference)
        if name in estimators or name in all_methods():
            raise MisclassError(f"{reference} would be called {name!r}, as another method is. Give it another name.")
        estimators[name] = estimator
    return [name for name in names if not is_reference(name)], estimators


def _method_names(names: list[str], n_rows: int, has_estimators: bool) -> tuple[list[str], dict[str, str]]:
    """Give the built-in methods to run, baselines first, and the usual ones that are left out, with the reason."""
    if names == ["all"]:
        return [*BASELINES, *METHODS], {}
    if names or has_estimators:
        require_known("method", names, METHODS)
        return [*BASELINES, *names], {}
    if n_rows <= LARGE_TABLE:
        return [*BASELINES, *_ALWAYS, *_RACED], {}
    reason = f"It is slow, so above {LARGE_TABLE:,} rows it runs only if you ask for it, as with "
    return [*BASELINES, *_ALWAYS], {name: f"{reason}{option('methods', f'{FAVOURITE},{name}')}." for name in _RACED}
