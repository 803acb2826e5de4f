"""Ensembles of the over-sampled, under-sampled and threshold-moved networks."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from misclass.arrays import Array, stratified_bootstrap
from misclass.costs.policy import Policy
from misclass.errors import require_count
from misclass.features.rows import Rows
from misclass.learners.models import Average, Model
from misclass.learners.neural import Neural
from misclass.methods.asking import Outputs, Query
from misclass.methods.base import parameters
from misclass.methods.networks.base import Sampling, SamplingClassifier
from misclass.methods.training_data import Problem
from misclass.networks.model import Job
from misclass.seeds import derive, generator

if TYPE_CHECKING:
    from misclass.methods.networks.torch_modules import NetworkModule, TableModule

# A bag has three networks: the over-sampled, the under-sampled and the cost-blind one, whose threshold is moved.
_BLIND_MEMBERS = slice(2, None, 3)


class _Bag(NamedTuple):
    rows: Rows
    seed: int


class SoftEnsembleClassifier(SamplingClassifier):
    """The mean output of the over-sampled, under-sampled and threshold-moved networks.

    Parameters
    ----------
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    random_state : int or numpy.random.Generator, optional
        The same number gives the same result.
    drop : str or list of str, optional
        Columns not to learn from. Cost formulas can still use them.
    limits : list of Limit, optional
        How much of an action there is room for. Each becomes a price, found on out-of-fold predictions, at which it
        holds on average while every row is decided alone.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates. Other classes divide the rest.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, in place of what the dtypes and values suggest.
    hidden_units : int or list of int, default=10
        The size of the hidden layer, or of each of several.
    activation : {"logistic", "relu"}, default="logistic"
        Of the hidden units.
    loss : {"squared", "cross-entropy"}, default="squared"
        The squared error of logistic outputs, or the cross-entropy of softmax outputs.
    optimiser : {"rprop", "adam"}, default="rprop"
        Rprop takes all rows in each step, and Adam takes batches.
    epochs : int, default=200
        The passes over the training rows.
    learning_rate : float, optional
        Rprop's first step, by default 0.07; or Adam's rate, by default 0.01.
    weight_decay : float, default=0.0
        The L2 penalty on the weights.
    scaling : {"unit", "standard", "none"}, default="unit"
        Numbers are brought to the range 0 to 1 of the training rows, or standardised, or left as they are.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    class_costs : dict, optional
        ``{class: cost}`` for the sampling, in place of the sums of the rows of `costs`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    actions_ : ndarray of shape (n_actions,)
        The answers: the classes, or the actions of the costs.
    costs_ : CostMatrix
        The costs that the model decides by.
    n_features_in_ : int
        The number of columns in training.
    feature_names_in_ : ndarray of str
        Their names, if they had any.
    class_costs_ : ndarray of shape (n_classes,)
        The class costs of the samplers, relative to the largest.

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

    def _jobs(self, problem: Problem) -> list[Job]:
        problem.class_costs(type(self).__name__)  # threshold-moving needs these, whatever `class_costs` says
        return [job for bag in self._bags(problem) for job in self._jobs_of(bag, problem)]

    def _learn(self, problem: Problem) -> Model:
        self.class_costs_ = self._class_costs(problem)
        members: list[Model] = []
        for bag in self._bags(problem):
            members += [self._trained(bag.rows, job) for job in self._jobs_of(bag, problem)]
        return Average(members)

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        assert isinstance(self.model_, Average)
        outputs = [member.probabilities(query.x) for member in self.model_.members]
        moved = outputs.copy()
        moved[_BLIND_MEMBERS] = [policy.moved(blind) for blind in outputs[_BLIND_MEMBERS]]
        return Outputs(probabilities=self._combined(outputs, policy), scores=self._combined(moved, policy))

    def _combined(self, outputs: list[Array], policy: Policy) -> Array:
        return np.mean(outputs, axis=0)

    def _torch_module(self) -> "TableModule":
        from misclass.methods.networks.torch_modules import SoftEnsembleModule

        return SoftEnsembleModule(self._torch_members(), self.encoder_)

    def _torch_members(self) -> list["NetworkModule"]:
        from misclass.methods.networks.torch_modules import NetworkModule

        assert isinstance(self.model_, Average)
        return [NetworkModule(cast(Neural, member), self.encoder_) for member in self.model_.members]


class HardEnsembleClassifier(SoftEnsembleClassifier):
    """The vote of the over-sampled, under-sampled and threshold-moved networks.

    Parameters
    ----------
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    random_state : int or numpy.random.Generator, optional
        The same number gives the same result.
    drop : str or list of str, optional
        Columns not to learn from. Cost formulas can still use them.
    limits : list of Limit, optional
        How much of an action there is room for. Each becomes a price, found on out-of-fold predictions, at which it
        holds on average while every row is decided alone.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates. Other classes divide the rest.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, in place of what the dtypes and values suggest.
    hidden_units : int or list of int, default=10
        The size of the hidden layer, or of each of several.
    activation : {"logistic", "relu"}, default="logistic"
        Of the hidden units.
    loss : {"squared", "cross-entropy"}, default="squared"
        The squared error of logistic outputs, or the cross-entropy of softmax outputs.
    optimiser : {"rprop", "adam"}, default="rprop"
        Rprop takes all rows in each step, and Adam takes batches.
    epochs : int, default=200
        The passes over the training rows.
    learning_rate : float, optional
        Rprop's first step, by default 0.07; or Adam's rate, by default 0.01.
    weight_decay : float, default=0.0
        The L2 penalty on the weights.
    scaling : {"unit", "standard", "none"}, default="unit"
        Numbers are brought to the range 0 to 1 of the training rows, or standardised, or left as they are.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    class_costs : dict, optional
        ``{class: cost}`` for the sampling, in place of the sums of the rows of `costs`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    actions_ : ndarray of shape (n_actions,)
        The answers: the classes, or the actions of the costs.
    costs_ : CostMatrix
        The costs that the model decides by.
    n_features_in_ : int
        The number of columns in training.
    feature_names_in_ : ndarray of str
        Their names, if they had any.
    class_costs_ : ndarray of shape (n_classes,)
        The class costs of the samplers, relative to the largest.

    Examples
    --------
    >>> from misclass import HardEnsembleClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = HardEnsembleClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    def _combined(self, outputs: list[Array], policy: Policy) -> Array:
        one_hot = np.eye(len(self.classes_))
        voting = policy.with_limits([])  # a limit binds the ensemble, not each vote
        return np.mean([one_hot[voting.choose(output)] for output in outputs], axis=0)

    def _torch_module(self) -> "TableModule":
        from misclass.methods.networks.torch_modules import HardEnsembleModule

        return HardEnsembleModule(self._torch_members(), self.encoder_, self.policy_.preference())


@parameters
class BaggedEnsembleClassifier(SoftEnsembleClassifier):
    """The soft ensemble over bootstrap samples, which are drawn within each class.

    Parameters
    ----------
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    random_state : int or numpy.random.Generator, optional
        The same number gives the same result.
    drop : str or list of str, optional
        Columns not to learn from. Cost formulas can still use them.
    limits : list of Limit, optional
        How much of an action there is room for. Each becomes a price, found on out-of-fold predictions, at which it
        holds on average while every row is decided alone.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates. Other classes divide the rest.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, in place of what the dtypes and values suggest.
    hidden_units : int or list of int, default=10
        The size of the hidden layer, or of each of several.
    activation : {"logistic", "relu"}, default="logistic"
        Of the hidden units.
    loss : {"squared", "cross-entropy"}, default="squared"
        The squared error of logistic outputs, or the cross-entropy of softmax outputs.
    optimiser : {"rprop", "adam"}, default="rprop"
        Rprop takes all rows in each step, and Adam takes batches.
    epochs : int, default=200
        The passes over the training rows.
    learning_rate : float, optional
        Rprop's first step, by default 0.07; or Adam's rate, by default 0.01.
    weight_decay : float, default=0.0
        The L2 penalty on the weights.
    scaling : {"unit", "standard", "none"}, default="unit"
        Numbers are brought to the range 0 to 1 of the training rows, or standardised, or left as they are.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    class_costs : dict, optional
        ``{class: cost}`` for the sampling, in place of the sums of the rows of `costs`.
    n_estimators : int, default=10
        The number of bootstrap samples, each of which gets three networks.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    actions_ : ndarray of shape (n_actions,)
        The answers: the classes, or the actions of the costs.
    costs_ : CostMatrix
        The costs that the model decides by.
    n_features_in_ : int
        The number of columns in training.
    feature_names_in_ : ndarray of str
        Their names, if they had any.
    class_costs_ : ndarray of shape (n_classes,)
        The class costs of the samplers, relative to the largest.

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

    def _bags(self, problem: Problem) -> list[_Bag]:
        require_count("n_estimators", self.n_estimators)
        rows = problem.rows

        def draw(seed: int) -> _Bag:
            return _Bag(rows.take(stratified_bootstrap(rows.y, generator(seed))), seed)

        seeds = [derive(problem.seed, "bag", number) for number in range(self.n_estimators)]
        return [rows.remember(("bag", seed), partial(draw, seed)) for seed in seeds]
