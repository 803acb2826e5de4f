"""`misclass.evaluate`: judging a model on a table that is in memory."""

import os
import warnings
from time import time as now

from misclass.aliases import NameOrColumn, PathLike, TableLike
from misclass.costs.base_rates import BaseRatesLike, as_base_rates
from misclass.costs.matrix import CostsLike, as_costs
from misclass.errors import MisclassWarning, WrongTypeError
from misclass.methods.base import CostClassifier
from misclass.methods.foreign_storage import TrustLike
from misclass.methods.storage import load
from misclass.monitoring.evidence import Evidence
from misclass.monitoring.history import log_evaluation
from misclass.monitoring.intake import Roles, take_in
from misclass.monitoring.result import Evaluation, conclude
from misclass.tracking.locating import located


def evaluate(
    model: CostClassifier | PathLike,
    X: TableLike,
    y: NameOrColumn | None = None,
    costs: CostsLike | None = None,
    *,
    time: NameOrColumn | None = None,
    groups: NameOrColumn | None = None,
    ids: NameOrColumn | None = None,
    sample_weight: NameOrColumn | None = None,
    base_rates: BaseRatesLike | None = None,
    baseline: NameOrColumn | None = None,
    out: PathLike | None = None,
    track_as: str | None = None,
    trust: TrustLike | None = None,
) -> Evaluation:
    """Judge a model on rows that came after its training: its cost against its promise, drift, and a verdict.

    Parameters
    ----------
    model : classifier, str or path
        One of this package's estimators, fitted; or a saved model's folder, or an address like
        ``"models:/NAME@champion"``. Only a comparison's winner has promised a cost.
    X : DataFrame or array-like of shape (n_rows, n_columns)
        The rows. Columns that had names in training are found by name.
    y : str or array-like of shape (n_rows,), optional
        The classes, missing where an outcome is not known yet. Without any there is an expected cost and drift, but
        no cost paid, and the verdict is ``"unknown"``.
    costs : CostMatrix, dict, DataFrame or path, optional
        Decide and reckon by these costs instead. The promise is still checked under the model's own.
    time : str or array-like of shape (n_rows,), optional
        Dates or numbers, by which the cost is given for each period.
    groups : str or array-like of shape (n_rows,), optional
        Rows with one value, such as one customer's, are one piece of evidence.
    ids : str or array-like of shape (n_rows,), optional
        Names each row. Those that the model's comparison was given are left out.
    sample_weight : str or array-like of shape (n_rows,), optional
        How much each row counts.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if this table was sampled at other rates. Other classes divide the rest.
    baseline : str or array-like of shape (n_rows,), optional
        Today's action for each row. A model that costs significantly more is to be retrained.
    out : str or path, optional
        A folder for ``report.html`` and ``summary.json``. Nothing is written without it.
    track_as : str, optional
        Add the figures, as one more step, to the MLflow run of this name.
    trust : list of str, optional
        The foreign types that a saved model may load, as for `load`.

    Returns
    -------
    Evaluation
        The verdict and the summary.

    Examples
    --------
    >>> from misclass import compare, evaluate, load_dataset
    >>> X, y = load_dataset("german")
    >>> costs = {"good": {"bad": 1}, "bad": {"good": 5}}
    >>> model = compare(X[:500], y[:500], costs, methods="min-risk-logistic", repeats=1, jobs=1).model
    >>> evaluate(model, X[500:], y[500:]).verdict
    'keep'
    """
    started = now()
    fitted = _as_model(model, trust)
    matrix = fitted.costs_ if costs is None else as_costs(costs, fitted.classes_).in_order_of(fitted.costs_)
    roles = Roles(y, time, groups, ids, sample_weight, baseline)
    intake = take_in(fitted, X, roles, matrix, as_base_rates(base_rates))
    evaluation = conclude(Evidence(fitted, intake), "your table")

    for warning in evaluation.summary["warnings"]:
        warnings.warn(warning, MisclassWarning, stacklevel=2)
    if out is not None:
        evaluation.save(out)
    if track_as is not None:
        log_evaluation(evaluation, track_as, started)
    return evaluation


def _as_model(model: CostClassifier | PathLike, trust: TrustLike | None) -> CostClassifier:
    if isinstance(model, str | os.PathLike):
        with located(os.fspath(model)) as folder:
            return load(folder, trust)
    if not isinstance(model, CostClassifier):
        raise WrongTypeError(
            f"evaluate takes one of misclass's own models, not a {type(model).__name__}. Give a comparison's "
            "deployed_model, or wrap a fitted estimator as MinimumRiskClassifier(FrozenEstimator(...))."
        )
    _ = model.policy_  # which refuses a model that is not fitted
    return model
