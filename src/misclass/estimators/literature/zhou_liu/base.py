"""What Zhou & Liu's methods share: one network, trained on all rows or on a sampler's sample."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from misclass._utils.arrays import Array, DistinctRows, distinct_rows, normalise
from misclass._utils.seeds import derive, generator
from misclass._utils.storable import storable
from misclass.data.features.design import SCALINGS, Design, design_matrix
from misclass.data.roles import as_names
from misclass.data.rows import Rows
from misclass.decision.choosing import Rule
from misclass.engines.networks.model import ACTIVATIONS, OPTIMISERS, RPROP_LARGEST_STEP, Examples, Job, NetworkSettings
from misclass.engines.sampling.sample import Sample, over_sample
from misclass.engines.sampling.smote import smote
from misclass.engines.sampling.under import under_sample
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.constraints import Constraints, between, count, each, one_of, optional
from misclass.estimators.literature.pairwise import Pairwise, problems_of_pairs
from misclass.estimators.training_data import Problem
from misclass.learners.models import Model
from misclass.learners.neural import Neural

if TYPE_CHECKING:
    from misclass.estimators.literature.zhou_liu.torch_modules import TableModule

_SAMPLERS: dict[str, Callable[..., Sample]] = {"over": over_sample, "under": under_sample, "smote": smote}
_ADAM_RATE = 0.01


@dataclass(frozen=True)
class Sampling:
    """How a network's training rows are drawn. The default takes each row once."""

    sampler: str = ""
    class_costs: tuple[float, ...] = ()
    arguments: tuple[Any, ...] = ()  # the sampler's further ones

    def draw(self, rows: Rows, seed: int) -> Sample:
        """Run the sampler."""
        if not self.sampler:
            return Sample(np.ones(len(rows)))
        sampler = _SAMPLERS[self.sampler]
        return sampler(rows, np.array(self.class_costs), generator(seed, self.sampler), *self.arguments)


@storable("moved")
@dataclass
class Moved:
    """A model whose outputs are multiplied by their classes' costs."""

    model: Model
    class_costs: Array

    def probabilities(self, x: Array) -> Array:
        """Give the moved outputs, which sum to 1."""
        return normalise(self.model.probabilities(x) * self.class_costs)


@parameters
class NetworkClassifier(CostClassifier):
    """A method on the paper's network. A subclass says in `_networks` which networks it needs."""

    hidden_units: int | Sequence[int] = 10
    activation: str = "logistic"
    loss: str = "squared"
    optimiser: str = "rprop"
    epochs: int = 200
    learning_rate: float | None = None
    weight_decay: float = 0.0
    scaling: str = "unit"
    device: str = "cpu"
    multiclass: str = "direct"

    _constraints: ClassVar[Constraints] = {
        "hidden_units": each(count()),
        "activation": one_of(ACTIVATIONS),
        "loss": one_of(["squared", "cross-entropy"]),
        "optimiser": one_of(OPTIMISERS),
        "epochs": count(),
        "learning_rate": optional(between(1e-12, RPROP_LARGEST_STEP)),
        "weight_decay": between(0),
        "scaling": one_of(SCALINGS),
        "multiclass": one_of(["direct", "pairwise"]),
    }
    _direct_rule: ClassVar[Rule] = Rule.TRAINED
    _enough_gaps = 1  # wherever the training rows had gaps, the paper's rule fills them

    @property
    def _is_pairwise(self) -> bool:
        return self.multiclass == "pairwise"

    @property
    def _rule(self) -> Rule:  # type: ignore[override]
        # The pairs' thresholds are moved before their vote, and so for good.
        return Rule.TRAINED if self._is_pairwise and self._direct_rule is Rule.MOVED else self._direct_rule

    @property
    def _gives_probabilities(self) -> bool:
        return super()._gives_probabilities and not self._is_pairwise

    def to_torch(self) -> TableModule:
        """Copy the fitted network, or the ensemble of networks, into a PyTorch module that can be trained further.

        The module takes a tensor with a column for each feature. For a table of numbers that is the table itself, in
        the order of training and without dropped columns; scaling and missing values are handled inside.
        ``module.encode(X)`` makes the tensor from any table. A gap always takes the mean or the commonest value, also
        in a column that had none in training, where `predict_proba` averages over what it could be.

        Returns
        -------
        torch.nn.Module
            Its outputs are those of `predict_proba`, and so come before any threshold-moving. It computes in 64-bit
            floats until you call ``.float()``. One network has ``layers``, a `torch.nn.Sequential`, and
            ``logits(x)``. An ensemble has such networks as ``members``; the hard ensemble's vote has no gradient,
            so train its members one by one.

        Examples
        --------
        >>> import numpy as np
        >>> from misclass import BPClassifier, load_dataset
        >>> X, y = load_dataset("hepatitis")
        >>> model = BPClassifier(random_state=0).fit(X, y)
        >>> module = model.to_torch()
        >>> np.allclose(module(module.encode(X)).detach().numpy(), model.predict_proba(X))
        True
        """
        self._require_fitted()
        if self._is_pairwise:
            raise MisclassError('The vote of the pairs has no PyTorch module. Fit with multiclass="direct".')
        if not find_spec("torch"):
            raise MisclassError("to_torch needs PyTorch. Install torch, or this package with its extra [torch].")
        return self._torch_module()

    def _torch_module(self) -> TableModule:
        from misclass.estimators.literature.zhou_liu.torch_modules import NetworkModule

        assert isinstance(self.model_, Neural)
        [correction] = self.policy_.corrected(np.ones((1, len(self.classes_))))
        return NetworkModule(self.model_, self.encoder_, correction)

    def _settings(self) -> NetworkSettings:
        usual_step = NetworkSettings.step if self.optimiser == "rprop" else _ADAM_RATE
        return NetworkSettings(
            hidden=tuple(as_names(self.hidden_units)),
            activation=self.activation,
            loss=self.loss,
            optimiser=self.optimiser,
            epochs=self.epochs,
            step=usual_step if self.learning_rate is None else self.learning_rate,
            weight_decay=self.weight_decay,
        )

    def _job(self, rows: Rows, seed: int, sampling: Sampling) -> Job:
        """Describe one network. Methods that ask for the same one share it."""
        settings = self._settings()
        scaling = self.scaling

        def examples() -> Examples:
            return _examples(rows, sampling.draw(rows, seed), scaling)

        network_seed = derive(seed, "network", sampling.sampler)
        return rows.remember((settings, scaling, seed, sampling), lambda: Job(examples, settings, network_seed))

    def _networks(self, problem: Problem) -> list[Job]:
        """List the networks that the method needs for one task."""
        raise NotImplementedError

    def _jobs(self, problem: Problem) -> list[Job]:
        tasks = problems_of_pairs(problem) if self._is_pairwise else [problem]
        return [job for task in tasks for job in self._networks(task)]

    def _learn(self, problem: Problem) -> Model:
        if not self._is_pairwise:
            return self._direct_model(problem)
        members = [self._pair_model(pair) for pair in problems_of_pairs(problem)]
        return members[0] if len(members) == 1 else Pairwise(members, problem.rows.n_classes)

    def _direct_model(self, problem: Problem) -> Model:
        [job] = self._networks(problem)
        return self._model_of(problem.rows, job)

    def _pair_model(self, pair: Problem) -> Model:
        """Give a model whose larger output is the method's answer for two classes."""
        model = self._direct_model(pair)
        return Moved(model, pair.class_costs(type(self).__name__)) if self._direct_rule is Rule.MOVED else model

    def _model_of(self, rows: Rows, job: Job) -> Neural:
        """Put a job's network behind the design that it was trained on."""
        return Neural(Design.of(rows, scaling=self.scaling), job.network)


@parameters
class SamplingClassifier(NetworkClassifier):
    """A method that resamples the rows until class sizes are in proportion to class costs."""

    class_costs: Mapping[Any, float] | None = None

    def _class_costs(self, problem: Problem) -> Array:
        return problem.class_costs(type(self).__name__, self.class_costs)

    def _sampling(self, problem: Problem, sampler: str, *arguments: Any) -> Sampling:
        return Sampling(sampler, tuple(self._class_costs(problem)), arguments)


def _distinct_with_class(rows: Rows) -> DistinctRows:
    _, distinct_x_of_row = rows.remember("distinct x", lambda: distinct_rows(rows.x))
    return distinct_rows(np.column_stack([distinct_x_of_row, rows.y]))


def _examples(rows: Rows, sample: Sample, scaling: str) -> Examples:
    """Turn a sample into weights on the distinct rows, followed by any new rows."""
    distinct, distinct_of_row = rows.remember("distinct", lambda: _distinct_with_class(rows))
    weight = np.bincount(distinct_of_row, sample.copies * rows.weight)
    used = distinct[weight > 0]
    x = design_matrix(rows, robust=False, scaling=scaling)[used]
    y = rows.y[used]
    weight = weight[weight > 0]

    if synthetic := sample.synthetic:
        new_x, parents, copies = synthetic.x, synthetic.parents, synthetic.copies
        if rows.levels.all():  # without numbers, all new rows of a parent are the same
            parents, first, parent_of_row = np.unique(parents, return_index=True, return_inverse=True)
            new_x, copies = new_x[first], np.bincount(parent_of_row, copies)
        old_x, x = x, Design.of(rows, scaling=scaling).matrix(new_x, rows_above=len(x))
        x[: len(old_x)] = old_x
        y = np.append(y, rows.y[parents])
        weight = np.append(weight, copies * rows.weight[parents])
    return Examples(x, np.eye(rows.n_classes, dtype=np.float32)[y], weight)
