"""The learners on a user's table: they train on derived features, and their models derive those of new rows."""

from dataclasses import dataclass

from misclass.arrays import Array
from misclass.errors import require_known
from misclass.features.derived.derivation import Derivation, DerivedRows
from misclass.learners.models import Model
from misclass.learners.validation import EFFORTS, Validation
from misclass.methods.asking import Query
from misclass.methods.training_data import Problem
from misclass.storable import storable


@storable("deriving")
@dataclass
class Deriving:
    """A model that reads derived features."""

    derivation: Derivation
    model: Model


def probabilities_of(model: Model | Deriving, query: Query) -> Array:
    """Ask what `for_new_rows` gave."""
    if isinstance(model, Deriving):
        return model.model.probabilities(model.derivation.features(query.frame, query.x))
    return model.probabilities(query.x)


def validation_for(problem: Problem, effort: str, device: str) -> Validation:
    """Give the folds on which the learners train, which are made once for all the methods that want them."""
    require_known("effort", [effort], EFFORTS)
    return Validation.of(_derived(problem) or problem.rows, EFFORTS[effort], problem.seed, device)


def for_new_rows(model: Model, problem: Problem) -> Model | Deriving:
    """Let a model that was trained on `validation_for` a problem answer for rows like the problem's."""
    derived = _derived(problem)
    return Deriving(derived.derivation, model) if derived else model


def _derived(problem: Problem) -> DerivedRows | None:
    def learn() -> DerivedRows | None:
        return DerivedRows.learn(problem.training.frame, problem.training.encoder, problem.rows, problem.seed)

    return problem.rows.remember(("derived", problem.seed), learn)
