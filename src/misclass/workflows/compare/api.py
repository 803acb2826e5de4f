"""`misclass.compare`."""

from typing import Any

from misclass._utils.aliases import NameOrColumn, PathLike, TableLike
from misclass._utils.signatures import takes_options
from misclass.decision.costs.matrix import CostsLike
from misclass.workflows.compare.result import Comparison
from misclass.workflows.compare.workflow import run_comparison
from misclass.workflows.options import CompareOptions


@takes_options(CompareOptions, defaults={"track": False})
def compare(
    X: TableLike | PathLike | None = None, y: NameOrColumn | None = None, costs: CostsLike | None = None, **options: Any
) -> Comparison:
    """Cross-validate methods on the same folds, rank them by cost, and refit the cheapest.

    The options are those of the command ``misclass compare``. Where that takes a column's name, this also takes a value
    for each row. Nothing is written without `out`, and nothing is logged without `track` or `register_as`.

    Parameters
    ----------
    X : DataFrame, array-like of shape (n_rows, n_columns) or path
        The table. It may hold text, categories, booleans, dates and missing values. Leave it out for `decisions`
        and `outcomes`.
    y : str or array-like of shape (n_rows,)
        The classes, or the name of their column. They are missing where an outcome is not known.
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file.
        Without costs each mistake counts 1, so that all figures are error rates.
    **options

    Returns
    -------
    Comparison
        The leaderboard, the winner and its model.

    Notes
    -----
    `methods` may be ``{name: estimator}`` for your own, where None stands for the built-in method of that name.
    `scores` may be ``("risk", "fraud")``, also with the values in place of the column's name.

    Examples
    --------
    >>> from misclass import compare, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> result = compare(X, y, costs, methods=["min-risk-logistic"], jobs=1)
    >>> result.leaderboard.method.tolist()
    ['min-risk-logistic', 'cost-blind', 'constant']
    """
    options["track"] = options["track"] or bool(options.get("register_as"))
    return run_comparison(CompareOptions.from_python(table=X, target=y, costs=costs, **options))
