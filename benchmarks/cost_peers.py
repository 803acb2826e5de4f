"""What a skilled user would run instead of misclass."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.cost_problems import EMPULSE_CELLS, Contestant, CostProblem

_LEARNERS: dict[str, Callable[[], BaseEstimator]] = {
    # Early stopping needs two rows of every class, which small classes cannot promise.
    "gbdt": lambda: HistGradientBoostingClassifier(early_stopping=False, l2_regularization=1, random_state=0),
    "random-forest": lambda: RandomForestClassifier(n_estimators=200, random_state=0),
    "extra-trees": lambda: ExtraTreesClassifier(n_estimators=200, random_state=0),
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "mlp": lambda: MLPClassifier(alpha=0.01, random_state=0),
}
_INNER_FOLDS = 3
# scikit-learn advises isotonic regression only with plenty of rows.
_FEWEST_ROWS_FOR_ISOTONIC = 3000


class _Encoded(NamedTuple):
    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray


def peers(n_classes: int) -> dict[str, Contestant]:
    """Give, by label, the peers that take this many classes."""
    by_label: dict[str, Contestant] = {}
    for learner in _LEARNERS:
        by_label[f"sklearn {learner}"] = partial(_minimum_risk, learner=learner, calibrated=False)
        by_label[f"sklearn {learner} calibrated"] = partial(_minimum_risk, learner=learner, calibrated=True)

    if n_classes == 2:
        by_label["empulse csboost"] = _empulse_boosting
        for learner in ("gbdt", "logistic"):
            by_label[f"sklearn tuned-threshold {learner}"] = partial(_tuned_threshold, learner=learner)
            by_label[f"empulse threshold {learner}"] = partial(_empulse_threshold, learner=learner)
    return by_label


def _minimum_risk(problem: CostProblem, learner: str, calibrated: bool) -> np.ndarray:
    """Follow a scikit-learn learner by the minimum-risk rule."""
    x_train, y_train, x_test = _encode(problem)
    model = _LEARNERS[learner]()
    if calibrated:
        folds = list(StratifiedKFold(_INNER_FOLDS, shuffle=True, random_state=0).split(x_train, y_train))
        model = CalibratedClassifierCV(model, method=_calibration_method(problem), cv=folds)
    probabilities = model.fit(x_train, y_train).predict_proba(x_test)

    costs = problem.costs[problem.test][:, model.classes_]
    expected_costs = np.einsum("ni,nij->nj", probabilities, costs)
    return expected_costs.argmin(axis=1)


def _tuned_threshold(problem: CostProblem, learner: str) -> np.ndarray:
    """Use `TunedThresholdClassifierCV`, scored by the real costs (their class means, if they differ by row)."""
    x_train, y_train, x_test = _encode(problem)
    training_costs = problem.costs[problem.train]
    matrix = np.array([training_costs[y_train == actual, actual].mean(axis=0) for actual in (0, 1)])
    scorer = make_scorer(lambda actual, answers: -matrix[actual, answers].mean())

    model = TunedThresholdClassifierCV(_LEARNERS[learner](), scoring=scorer, cv=_INNER_FOLDS)
    return model.fit(x_train, y_train).predict(x_test)


def _empulse_boosting(problem: CostProblem) -> np.ndarray:
    """Use empulse's gradient boosting, which trains on the costs."""
    from empulse.models import CSBoostClassifier

    x_train, y_train, x_test = _encode(problem)
    model = CSBoostClassifier().fit(x_train, y_train, **_empulse_costs(problem, problem.train))
    return model.predict(x_test)


def _empulse_threshold(problem: CostProblem, learner: str) -> np.ndarray:
    """Use empulse's calibrated threshold model, which gets the real costs when it predicts."""
    from empulse.models import CSThresholdClassifier

    x_train, y_train, x_test = _encode(problem)
    model = CSThresholdClassifier(_LEARNERS[learner](), calibrator=_calibration_method(problem), random_state=0)
    model.fit(x_train, y_train, fp_cost=1.0, fn_cost=1.0)
    return model.predict(x_test, **_empulse_costs(problem, problem.test))


def _encode(problem: CostProblem) -> _Encoded:
    """One-hot encode the categories, and impute and scale the numbers."""
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer(
        (one_hot, make_column_selector(dtype_include="category")),
        remainder=make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()),
    )
    x_train = encoder.fit_transform(problem.X.iloc[problem.train])
    x_test = encoder.transform(problem.X.iloc[problem.test])
    return _Encoded(x_train, problem.y[problem.train], x_test)


def _calibration_method(problem: CostProblem) -> str:
    return "isotonic" if len(problem.train) >= _FEWEST_ROWS_FOR_ISOTONIC else "sigmoid"


def _empulse_costs(problem: CostProblem, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {cell: problem.costs[rows, actual, answer] for cell, (actual, answer) in EMPULSE_CELLS.items()}
