"""What a skilled user would run instead of misclass. Each peer maps a split to answers for its test rows."""

from collections.abc import Callable
from functools import partial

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

from benchmarks.problems import Split

LEARNERS: dict[str, Callable[[], BaseEstimator]] = {
    # Early stopping needs two rows of every class, which small classes cannot promise.
    "gbdt": lambda: HistGradientBoostingClassifier(early_stopping=False, l2_regularization=1, random_state=0),
    "random-forest": lambda: RandomForestClassifier(200, random_state=0),
    "extra-trees": lambda: ExtraTreesClassifier(200, random_state=0),
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "mlp": lambda: MLPClassifier(alpha=0.01, random_state=0),
}


def _matrices(split: Split) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    encoder = make_column_transformer(
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            make_column_selector(dtype_include="category"),
        ),
        remainder=make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()),
    )
    train = encoder.fit_transform(split.X.iloc[split.train])
    return train, split.y[split.train], encoder.transform(split.X.iloc[split.test])


def _calibration(y: np.ndarray) -> str:
    """scikit-learn's advice: isotonic regression only with plenty of rows."""
    return "isotonic" if len(y) >= 3000 else "sigmoid"


def minimum_risk(learner: str, calibrated: bool, split: Split) -> np.ndarray:
    """A scikit-learn learner followed by the minimum-risk rule."""
    X, y, test = _matrices(split)
    model = LEARNERS[learner]()
    if calibrated:
        folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))
        model = CalibratedClassifierCV(model, method=_calibration(y), cv=folds)
    probabilities = model.fit(X, y).predict_proba(test)
    return np.einsum("ni,nij->nj", probabilities, split.costs[split.test][:, model.classes_]).argmin(axis=1)


def tuned_threshold(learner: str, split: Split) -> np.ndarray:
    """`TunedThresholdClassifierCV`, scored by the real costs (their class means, if they differ by row)."""
    X, y, test = _matrices(split)
    matrix = np.array([split.costs[split.train][y == k, k].mean(axis=0) for k in (0, 1)])
    scorer = make_scorer(lambda actual, answers: -matrix[actual, answers].mean())
    return TunedThresholdClassifierCV(LEARNERS[learner](), scoring=scorer, cv=3).fit(X, y).predict(test)


def _empulse_costs(split: Split, rows: np.ndarray) -> dict[str, np.ndarray]:
    cells = np.ascontiguousarray(split.costs[rows].reshape(-1, 4).T)
    return dict(zip(["tn_cost", "fp_cost", "fn_cost", "tp_cost"], cells, strict=True))


def empulse_direct(name: str, split: Split) -> np.ndarray:
    """One of empulse's models that train on the costs."""
    import empulse.models

    X, y, test = _matrices(split)
    return getattr(empulse.models, name)().fit(X, y, **_empulse_costs(split, split.train)).predict(test)


def empulse_threshold(learner: str, split: Split) -> np.ndarray:
    """empulse's calibrated threshold model."""
    from empulse.models import CSThresholdClassifier

    X, y, test = _matrices(split)
    model = CSThresholdClassifier(LEARNERS[learner](), calibrator=_calibration(y), random_state=0)
    return model.fit(X, y, fp_cost=1.0, fn_cost=1.0).predict(test, **_empulse_costs(split, split.test))


Contestant = Callable[[Split], np.ndarray]
PEERS: dict[str, Contestant] = {
    f"sklearn {learner}{' calibrated' * calibrated}": partial(minimum_risk, learner, calibrated)
    for learner in LEARNERS
    for calibrated in (False, True)
}
TWO_CLASS_PEERS: dict[str, Contestant] = {
    "sklearn tuned-threshold gbdt": partial(tuned_threshold, "gbdt"),
    "sklearn tuned-threshold logistic": partial(tuned_threshold, "logistic"),
    "empulse csboost": partial(empulse_direct, "CSBoostClassifier"),
    "empulse threshold gbdt": partial(empulse_threshold, "gbdt"),
    "empulse threshold logistic": partial(empulse_threshold, "logistic"),
}
