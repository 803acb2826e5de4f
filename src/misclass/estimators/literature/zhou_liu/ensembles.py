"""Ensembles of the over-sampled, under-sampled and threshold-moved networks."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple, cast

import numpy as np

from misclass._utils.arrays import Array, stratified_bootstrap
from misclass._utils.seeds import derive, generator
from misclass.data.rows import Rows
from misclass.decision.policy import Policy
from misclass.engines.networks.model import Job
from misclass.estimators.base import parameters
from misclass.estimators.constraints import Constraints, count
from misclass.estimators.literature.pairwise import Pairwise
from misclass.estimators.literature.zhou_liu.base import Moved, Sampling, SamplingClassifier
from misclass.estimators.query import Outputs, Query
from misclass.estimators.training_data import Problem
from misclass.learners.models import Average, Model
from misclass.learners.neural import Neural

if TYPE_CHECKING:
    from misclass.estimators.literature.zhou_liu.torch_modules import NetworkModule, TableModule

# A bag has three networks: the over-sampled, the under-sampled and the cost-blind one, whose threshold is moved.
_BLIND_MEMBERS = slice(2, None, 3)


class _Bag(NamedTuple):
    rows: Rows
    seed: int


class SoftEnsembleClassifier(SamplingClassifier):
    """The mean output of the over-sampled, under-sampled and threshold-moved networks.

    Attributes
    ----------
    class_costs_ : ndarray of shape (n_classes,)
        The class costs of the samplers, relative to the largest.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    BPClassifier : The network's parameters, such as `hidden_units` and `epochs`.
    OverSamplingClassifier : The parameter `class_costs`.

    Notes
    -----
    Table IV of [1]_. The answer is the class with the largest sum of the three networks' normalised outputs. A tie goes
    to the costliest class.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.

    Examples
    --------
    >>> from misclass import SoftEnsembleClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = SoftEnsembleClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    @property
    def policy_(self) -> Policy:
        """What turns the combined outputs into answers; a tie goes to the costliest class."""
        return replace(super().policy_, given_class_costs=self.class_costs_)

    def _bags(self, problem: Problem) -> list[_Bag]:
        return [_Bag(problem.rows, problem.seed)]

    def _jobs_of(self, bag: _Bag, problem: Problem) -> list[Job]:
        samplings = [self._sampling(problem, "over"), self._sampling(problem, "under"), Sampling()]
        return [self._job(bag.rows, bag.seed, sampling) for sampling in samplings]

    def _networks(self, problem: Problem) -> list[Job]:
        problem.class_costs(type(self).__name__)  # threshold-moving needs these, whatever `class_costs` says
        return [job for bag in self._bags(problem) for job in self._jobs_of(bag, problem)]

    def _learn(self, problem: Problem) -> Model:
        self.class_costs_ = self._class_costs(problem)
        return super()._learn(problem)

    def _members(self, problem: Problem) -> list[Model]:
        return [self._model_of(bag.rows, job) for bag in self._bags(problem) for job in self._jobs_of(bag, problem)]

    def _direct_model(self, problem: Problem) -> Model:
        return Average(self._members(problem))

    def _pair_model(self, pair: Problem) -> Model:
        return Average(self._moved_members(pair))

    def _moved_members(self, pair: Problem) -> list[Model]:
        members = self._members(pair)
        class_costs = pair.class_costs(type(self).__name__)
        members[_BLIND_MEMBERS] = [Moved(blind, class_costs) for blind in members[_BLIND_MEMBERS]]
        return members

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        if self._is_pairwise:
            return super()._outputs(query, policy)
        assert isinstance(self.model_, Average)
        outputs = [member.probabilities(query.x) for member in self.model_.members]
        moved = outputs.copy()
        moved[_BLIND_MEMBERS] = [policy.moved(blind) for blind in outputs[_BLIND_MEMBERS]]
        return Outputs(probabilities=self._combine(outputs, policy), scores=self._combine(moved, policy))

    def _combine(self, outputs: list[Array], policy: Policy) -> Array:
        return np.mean(outputs, axis=0)

    def _torch_module(self) -> TableModule:
        from misclass.estimators.literature.zhou_liu.torch_modules import SoftEnsembleModule

        return SoftEnsembleModule(self._torch_members(), self.encoder_)

    def _torch_members(self) -> list[NetworkModule]:
        from misclass.estimators.literature.zhou_liu.torch_modules import NetworkModule

        assert isinstance(self.model_, Average)
        return [NetworkModule(cast(Neural, member), self.encoder_) for member in self.model_.members]


class HardEnsembleClassifier(SoftEnsembleClassifier):
    """The vote of the over-sampled, under-sampled and threshold-moved networks.

    Attributes
    ----------
    class_costs_ : ndarray of shape (n_classes,)
        The class costs of the samplers, relative to the largest.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    BPClassifier : The network's parameters, such as `hidden_units` and `epochs`.
    OverSamplingClassifier : The parameter `class_costs`.

    Notes
    -----
    Table IV of [1]_. Each of the three networks has one vote. A tie goes to the costliest class.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.

    Examples
    --------
    >>> from misclass import HardEnsembleClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = HardEnsembleClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    def _pair_model(self, pair: Problem) -> Model:
        return Average([Pairwise([member], n_classes=2) for member in self._moved_members(pair)])  # one vote each

    def _combine(self, outputs: list[Array], policy: Policy) -> Array:
        one_hot = np.eye(len(self.classes_))
        voting = policy.unconstrained()  # a limit or a rule binds the ensemble, not each vote
        return np.mean([one_hot[voting.choose(output)] for output in outputs], axis=0)

    def _torch_module(self) -> TableModule:
        from misclass.estimators.literature.zhou_liu.torch_modules import HardEnsembleModule

        return HardEnsembleModule(self._torch_members(), self.encoder_, self.policy_.preference())


@parameters
class BaggedEnsembleClassifier(SoftEnsembleClassifier):
    """The soft ensemble over bootstrap samples, which are drawn within each class.

    Parameters
    ----------
    n_estimators : int, default=10
        The number of bootstrap samples, each of which gets three networks.

    Attributes
    ----------
    class_costs_ : ndarray of shape (n_classes,)
        The class costs of the samplers, relative to the largest.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    BPClassifier : The network's parameters, such as `hidden_units` and `epochs`.
    OverSamplingClassifier : The parameter `class_costs`.

    Notes
    -----
    The conclusion of [1]_ proposes this extension without testing it. The answer is the class with the largest mean
    output of all ``3 * n_estimators`` networks. Drawing within each class is our choice, so that no class is lost.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.

    Examples
    --------
    >>> from misclass import BaggedEnsembleClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = BaggedEnsembleClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    n_estimators: int = 10

    _constraints: ClassVar[Constraints] = {"n_estimators": count()}

    def _bags(self, problem: Problem) -> list[_Bag]:
        rows = problem.rows

        def draw(seed: int) -> _Bag:
            return _Bag(rows.take(stratified_bootstrap(rows.y, generator(seed))), seed)

        seeds = [derive(problem.seed, "bag", number) for number in range(self.n_estimators)]
        return [rows.remember(("bag", seed), partial(draw, seed)) for seed in seeds]
