"""The learners on a user's table: they train on derived features, and their models derive those of new rows."""

from dataclasses import dataclass

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.features.derived.derivation import Derivation, DerivedRows
from misclass.data.features.derived.sources import Written
from misclass.data.features.encoder import Encoder
from misclass.estimators.gaps import NOT_FILLED, block_at_each_bin
from misclass.estimators.query import Query
from misclass.estimators.training_data import Problem
from misclass.learners.cross_fitting import CrossFitting
from misclass.learners.models import Model
from misclass.learners.validation import EFFORTS, Validation


@storable("deriving")
@dataclass
class DerivedModel:
    """A model that reads derived features.

    Attributes
    ----------
    derivation : Derivation
        Makes them.
    model : Model
        Reads them.
    typical_encodings : list of tuple
        For each column that is target-encoded from its cells: its plain feature, its first derived one, and its
        encodings at each bin of the `GapFiller`. That fills plain features only, so these fill the rest.
    """

    derivation: Derivation
    model: Model
    typical_encodings: list[tuple[int, int, Array]]

    def probabilities_of(self, query: Query) -> Array:
        """Derive the rows' features, and give the model's probabilities."""
        features = self.derivation.features(query.frame, query.x)
        if query.filled_bins is not None:
            for plain_feature, start, encodings in self.typical_encodings:
                bins = query.filled_bins[:, plain_feature]
                is_filled = bins != NOT_FILLED
                features[is_filled, start : start + encodings.shape[1]] = encodings[bins[is_filled]]
        return self.model.probabilities(features)


def probabilities_of(model: Model | DerivedModel, query: Query) -> Array:
    """Ask a model about rows. Only a `DerivedModel` reads more of them than their plain features."""
    return model.probabilities_of(query) if isinstance(model, DerivedModel) else model.probabilities(query.x)


def validation_for(problem: Problem, effort: str, device: str) -> Validation:
    """Give the folds on which the learners train, which are made once for all the methods that want them."""
    return Validation.of(_derive(problem) or problem.rows, EFFORTS[effort], problem.seed, device)


def cross_fitting_for(problem: Problem, effort: str) -> CrossFitting:
    """Give folds that test every row once."""
    return CrossFitting(_derive(problem) or problem.rows, EFFORTS[effort], problem.seed)


def for_new_rows(model: Model, problem: Problem) -> Model | DerivedModel:
    """Let a model that was trained on `validation_for` a problem answer for rows like the problem's."""
    derived = _derive(problem)
    if not derived:
        return model
    return DerivedModel(derived.derivation, model, _typical_encodings(derived, problem.training.encoder))


def _typical_encodings(derived: DerivedRows, encoder: Encoder) -> list[tuple[int, int, Array]]:
    plain_features = {column.name: block.start for column, block in zip(encoder.used, encoder.blocks, strict=True)}
    target_encoders = derived.derivation.scorers
    start = len(derived.rows.levels) - derived.n_target_encoded
    typical = []
    for target_encoder in target_encoders:
        end = start + derived.n_target_encoded // len(target_encoders)
        if isinstance(target_encoder.source, Written):
            encodings = block_at_each_bin(derived.rows, slice(start, end))
            typical.append((plain_features[target_encoder.source.name], start, encodings))
        start = end
    return typical


def _derive(problem: Problem) -> DerivedRows | None:
    def learn() -> DerivedRows | None:
        return DerivedRows.learn(problem.training.frame, problem.training.encoder, problem.rows, problem.seed)

    return problem.rows.remember(("derived", problem.seed), learn)
