"""`misclass.evaluate`."""

from typing import Any

from misclass._utils.aliases import NameOrColumn, PathLike, TableLike
from misclass._utils.signatures import takes_options
from misclass.decision.costs.matrix import CostsLike
from misclass.estimators.base import CostClassifier
from misclass.workflows.evaluate.result import Evaluation
from misclass.workflows.evaluate.workflow import run_evaluation
from misclass.workflows.options import EvaluateOptions


@takes_options(EvaluateOptions)
def evaluate(
    model: CostClassifier | PathLike,
    X: TableLike | PathLike | None = None,
    y: NameOrColumn | None = None,
    costs: CostsLike | None = None,
    **options: Any,
) -> Evaluation:
    """Judge a model on rows that came after its training: its cost against its promise, drift, and a verdict.

    The options are those of the command ``misclass evaluate``. Where that takes a column's name, this also takes a
    value for each row. Nothing is written without `out`, and nothing is logged without `track_as`.

    Parameters
    ----------
    model : classifier, str or path
        One of this package's estimators, fitted; or a saved model's folder, or an address like
        ``"models:/NAME@champion"``. Only a comparison's winner has promised a cost.
    X : DataFrame, array-like of shape (n_rows, n_columns) or path
        The rows. Columns that had names in training are found by name. Leave it out for `decisions`.
    y : str or array-like of shape (n_rows,), optional
        The classes, missing where an outcome is not known yet. Without any there is an expected cost and drift, but
        no cost paid, and the verdict is ``"unknown"``.
    costs : CostMatrix, dict, DataFrame or path, optional
        Decide and reckon by these costs instead. The promise is still checked under the model's own.
    **options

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
    return run_evaluation(EvaluateOptions.from_python(model=model, table=X, target=y, costs=costs, **options))
