"""Zhou & Liu's seven methods, and the bagged ensemble that they propose."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from misclass.arrays import Array, distinct_rows, stratified_bootstrap
from misclass.costs import arithmetic
from misclass.errors import require_count, require_known
from misclass.features.design import Design
from misclass.features.rows import Rows
from misclass.learners.base import Average, Model
from misclass.learners.neural import Neural, design_matrix
from misclass.methods.base import CostClassifier, Query, Rule, parameters
from misclass.methods.training_data import Problem, as_names
from misclass.networks.model import Examples, Job, Settings
from misclass.sampling.sample import Sample, over_sample
from misclass.sampling.smote import smote
from misclass.sampling.under import under_sample
from misclass.seeds import derive, generator

_SAMPLERS: dict[str, Callable[..., Sample]] = {"over": over_sample, "under": under_sample, "smote": smote}


def _examples(rows: Rows, sample: Sample) -> Examples:
    """A sample as weights on the distinct rows, plus any new rows."""
    first, place = rows.remember("distinct", lambda: distinct_rows(np.column_stack([rows.x, rows.y])))
    weight = np.bincount(place, sample.copies * rows.weight)
    used = first[weight > 0]
    x, y, weight = design_matrix(rows, False)[used], rows.y[used], weight[weight > 0]
    if new := sample.synthetic:
        x, y = np.vstack([x, Design.of(rows).matrix(new.x)]), np.append(y, rows.y[new.parents])
        weight = np.append(weight, new.copies * rows.weight[new.parents])
    return Examples(x, np.eye(rows.n_classes, dtype=np.float32)[y], weight)


@parameters
class _NetworkClassifier(CostClassifier):
    hidden_units: Any = 10
    activation: str = "logistic"
    loss: str = "squared"
    optimiser: str = "rprop"
    epochs: int = 200
    learning_rate: float | None = None
    weight_decay: float = 0.0
    device: str = "cpu"

    def _job(self, rows: Rows, seed: int, sampler: str = "", costs: Array | None = None, **options: Any) -> Job:
        """The network on a sampler's sample, or on all rows. Methods that ask for the same one share it."""
        require_known("loss", [self.loss], ["squared", "cross-entropy"])
        usual = Settings.step if self.optimiser == "rprop" else 0.01
        settings = Settings(
            tuple(as_names(self.hidden_units)), self.activation, self.loss, self.optimiser, self.epochs,
            usual if self.learning_rate is None else self.learning_rate, self.weight_decay,
        )  # fmt: skip

        def examples() -> Examples:
            if not sampler:
                return _examples(rows, Sample(np.ones(len(rows))))
            return _examples(rows, _SAMPLERS[sampler](rows, costs, generator(seed, sampler), **options))

        key = (settings, seed, sampler, None if costs is None else costs.tobytes(), *options.values())
        return rows.remember(key, lambda: Job(examples, settings, derive(seed, "network", sampler)))

    def _learn(self, problem: Problem) -> Model:
        return Neural(Design.of(problem.rows), self._jobs(problem)[0].network)


class BPClassifier(_NetworkClassifier):
    """The cost-blind network. The other methods of its paper take the same parameters.

    hidden_units: a number, or one for each hidden layer.
    activation: `logistic` or `relu`.
    loss: `squared` or `cross-entropy`.
    optimiser: `rprop` (full batch) or `adam`.
    learning_rate: Rprop's first step (0.07) or Adam's rate (0.01).
    device: `cpu`, `cuda`, or `torch` for the stacked torch engine on the CPU.
    """

    _rule = Rule.BLIND

    def _jobs(self, problem: Problem) -> list[Job]:
        return [self._job(problem.rows, problem.seed)]


class ThresholdMovingClassifier(_NetworkClassifier):
    """The cost-blind network, with each output multiplied by the sum of its class's row of costs."""

    _rule = Rule.MOVED

    def _jobs(self, problem: Problem) -> list[Job]:
        problem.class_costs("Threshold-moving")
        return [self._job(problem.rows, problem.seed)]


@parameters
class _SamplingClassifier(_NetworkClassifier):
    class_costs: Any = None

    _sampler: ClassVar[str]

    def _class_costs(self, problem: Problem) -> Array:
        return problem.class_costs(type(self).__name__, self.class_costs)

    def _jobs(self, problem: Problem) -> list[Job]:
        return [self._job(problem.rows, problem.seed, self._sampler, self._class_costs(problem))]


class OverSamplingClassifier(_SamplingClassifier):
    """A network on rows duplicated until class sizes are in proportion to class costs.

    class_costs: `{class: cost}`, in place of the sums of the rows of `costs`.
    """

    _sampler = "over"


class UnderSamplingClassifier(_SamplingClassifier):
    """A network on rows thinned until class sizes are in proportion to class costs."""

    _sampler = "under"


@parameters
class SMOTEClassifier(_SamplingClassifier):
    """A network on rows to which SMOTE has added until class sizes are in proportion to class costs.

    max_new_rows: past this many (by default up to a million), each new row stands for several.
    """

    k_neighbors: int = 5
    max_new_rows: int | None = None

    def _jobs(self, problem: Problem) -> list[Job]:
        require_count("k_neighbors", self.k_neighbors)
        require_count("max_new_rows", 1 if self.max_new_rows is None else self.max_new_rows)
        job = partial(self._job, neighbours=self.k_neighbors, most=self.max_new_rows)
        return [job(problem.rows, problem.seed, "smote", self._class_costs(problem))]


class SoftEnsembleClassifier(_SamplingClassifier):
    """The mean output of the over-sampled, under-sampled and threshold-moved networks."""

    def _bags(self, problem: Problem) -> list[tuple[Rows, int]]:
        return [(problem.rows, problem.seed)]

    def _jobs(self, problem: Problem) -> list[Job]:
        problem.class_costs(type(self).__name__)
        members = [("over", self._class_costs(problem)), ("under", self._class_costs(problem)), ("", None)]
        return [self._job(*bag, *member) for bag in self._bags(problem) for member in members]

    def _learn(self, problem: Problem) -> Model:
        self.class_costs_ = self._class_costs(problem)
        designs = [Design.of(rows) for rows, _ in self._bags(problem) for _ in range(3)]
        return Average([Neural(design, job.network) for design, job in zip(designs, self._jobs(problem), strict=True)])

    def _outputs(self, query: Query) -> list[Array]:
        assert isinstance(self.model_, Average)
        return [member.probabilities(query.x) for member in self.model_.members]

    def _combined(self, outputs: list[Array]) -> Array:
        return np.mean(outputs, axis=0)

    def _highest(self, scores: Array) -> Array:
        return arithmetic.highest(scores, arithmetic.preference(self.class_costs_, self.priors_))

    def _probabilities(self, query: Query) -> Array:
        return self._combined(self._outputs(query))

    def _decide(self, query: Query, costs: Any = None) -> tuple[Array, Array]:
        row_sums, outputs = arithmetic.class_costs(self._matrix(costs)), self._outputs(query)
        probabilities = self._combined(outputs)
        outputs[2::3] = [arithmetic.moved(blind, row_sums) for blind in outputs[2::3]]
        return self._highest(self._combined(outputs)), probabilities


class HardEnsembleClassifier(SoftEnsembleClassifier):
    """The vote of the over-sampled, under-sampled and threshold-moved networks."""

    def _combined(self, outputs: list[Array]) -> Array:
        return np.mean([np.eye(len(self.classes_))[self._highest(output)] for output in outputs], axis=0)


@parameters
class BaggedEnsembleClassifier(SoftEnsembleClassifier):
    """The soft ensemble over `n_estimators` bootstrap samples, drawn within each class."""

    n_estimators: int = 10

    def _bags(self, problem: Problem) -> list[tuple[Rows, int]]:
        require_count("n_estimators", self.n_estimators)
        rows, seeds = problem.rows, [derive(problem.seed, "bag", bag) for bag in range(self.n_estimators)]

        def bag(seed: int) -> Rows:
            return rows.take(stratified_bootstrap(rows.y, generator(seed)))

        return [(rows.remember(("bag", seed), partial(bag, seed)), seed) for seed in seeds]
