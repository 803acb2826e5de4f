"""`misclass.compare`: a comparison on a table that is in memory."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from misclass.aliases import Classifier, ColumnLike, ColumnNames, NameOrColumn, PathLike, TableLike
from misclass.comparison.intake import from_arrays
from misclass.comparison.plan import plan_comparison
from misclass.comparison.result import Comparison
from misclass.comparison.roles import Roles, ScoresLike
from misclass.comparison.settings import ComparisonSettings
from misclass.comparison.workflow import run_comparison
from misclass.costs.base_rates import BaseRatesLike, as_base_rates
from misclass.costs.limits import LimitsLike, as_limits
from misclass.costs.matrix import CostsLike
from misclass.deadlines import Deadline
from misclass.errors import MisclassWarning
from misclass.learners.foreign import require_classifier
from misclass.methods.foreign_storage import TrustLike, as_type_names
from misclass.methods.training_data import as_names
from misclass.reading.frames import as_frame
from misclass.reading.schema import TypesLike
from misclass.reading.typing_frames import typed_frame
from misclass.runner.importing import is_reference
from misclass.settings import Execution

MethodsLike = str | Sequence[str] | Mapping[str, Classifier | None]


def compare(
    X: TableLike,
    y: ColumnLike,
    costs: CostsLike | None = None,
    *,
    methods: MethodsLike | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    groups: NameOrColumn | None = None,
    time: NameOrColumn | None = None,
    drop: ColumnNames | None = None,
    effort: str = "normal",
    seed: int = 0,
    jobs: int | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    out: PathLike | None = None,
    track: bool = False,
    register_as: str | None = None,
    limits: LimitsLike | None = None,
    base_rates: BaseRatesLike | None = None,
    types: TypesLike | None = None,
    sample_weight: NameOrColumn | None = None,
    baseline: NameOrColumn | None = None,
    scores: ScoresLike | None = None,
    volume: float | None = None,
    currency: str | None = None,
    trust: TrustLike | None = None,
    ids: NameOrColumn | None = None,
    time_limit: float | None = None,
) -> Comparison:
    """Cross-validate methods on the same folds, rank them by cost, and refit the cheapest.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_columns)
        The table. It may hold text, categories, booleans, dates and missing values.
    y : array-like of shape (n_rows,)
        The classes.
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    methods : str, list of str or dict, optional
        Names of methods, ``"all"``, or ``{name: estimator}`` for your own, where None stands for the built-in method
        of that name. By default those that suit the table. ``constant`` and ``cost-blind`` always run. A name
        may also be ``"module:Name"``, of a classifier, its class or a function that makes it.
    folds : int, optional
        By default 5.
    repeats : int, optional
        By default 2 for up to 2,000 rows, and else 1.
    groups : str or array-like of shape (n_rows,), optional
        Rows with one value stay in one fold, also inside each model. A column that is named here is not learned from.
    time : str or array-like of shape (n_rows,), optional
        Train on earlier rows and test on later ones, also inside each model. Give `groups` or `time`, not both.
    drop : str or list of str, optional
        Columns not to learn from. Cost formulas can still use them.
    effort : {"low", "normal", "high"}, default="normal"
        Scales the built-in learners' folds, rounds, trees and steps.
    seed : int, default=0
        The same seed gives the same results.
    jobs : int, optional
        Worker processes; by default one for each core.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    cluster : str, optional
        The address of a Dask scheduler to run on.
    out : str or path, optional
        A folder for the files and for resuming. Nothing is written without it.
    track : bool, default=False
        Log the runs to MLflow.
    register_as : str, optional
        Log the runs, and register the winner under this name, where it challenges the champion.
    limits : list of Limit, optional
        How much of an action there is room for. They bind every method, as prices that are saved with the model.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates. Other classes divide the rest.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, in place of what the dtypes and values suggest.
    sample_weight : str or array-like of shape (n_rows,), optional
        How much each row counts, in training and in the evidence.
    baseline : str or array-like of shape (n_rows,), optional
        Today's action for each row. They join the board as ``current``, which is never the winner.
    scores : str or tuple, optional
        An existing model's scores and the class that they are for, as ``"risk:fraud"`` or ``("risk", "fraud")``; the
        values may stand in place of the column's name. Calibrated and decided on, they join the board as ``scores``.
        No other method learns from them.
    volume : float, optional
        Rows a year, to state the saving a year.
    currency : str, optional
        The unit of the costs, to state money in.
    trust : list of str, optional
        The foreign types that the champion may load, as for `load`.
    ids : str or array-like of shape (n_rows,), optional
        Names each row across exports, and is not learned from. The model keeps hashes of them, by which a later
        challenge or evaluation tells new rows from old.
    time_limit : float, optional
        Seconds for the whole call. The most useful methods run first, on fewer rows if need be, and the result says
        what was left out.

    Returns
    -------
    Comparison
        The leaderboard, the winner and its model.

    Examples
    --------
    >>> from misclass import compare, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> result = compare(X, y, costs, methods=["min-risk-logistic"], jobs=1)
    >>> result.leaderboard.method.tolist()
    ['min-risk-logistic', 'cost-blind', 'constant']
    """
    deadline = Deadline.after(time_limit)
    names, estimators = _built_in_and_own(methods)
    trusted = as_type_names(trust)
    origin = "the arguments"
    settings = ComparisonSettings.checked(
        origin, methods=names, folds=folds, repeats=repeats, effort=effort, volume=volume, currency=currency
    )
    execution = Execution.checked(origin, jobs=jobs, device=device, cluster=cluster, track=track or bool(register_as))

    roles = Roles([str(name) for name in as_names(drop)], groups, time, sample_weight, baseline, scores, ids)
    has_own_estimators = bool(estimators) or any(map(is_reference, settings.methods or []))
    table = typed_frame(as_frame(X), types, roles.named, as_it_is=has_own_estimators)
    intake = from_arrays(
        table.frame, y, costs, roles, as_limits(limits), as_base_rates(base_rates), "your table", table.schema
    )
    intake.warnings[:0] = table.warnings
    for warning in intake.warnings:
        warnings.warn(_with_keywords(warning), MisclassWarning, stacklevel=2)
    plan = plan_comparison(intake, settings, seed, execution.device, estimators)
    plan.deadline = deadline
    return run_comparison(plan, execution, None if out is None else Path(out), register_as, trust=trusted)


def _with_keywords(warning: str) -> str:
    """Name the arguments of `compare` in place of the command's options."""
    return warning.replace("--drop", "drop=").replace("--group", "groups=").replace("--time", "time=")


def _built_in_and_own(methods: MethodsLike | None) -> tuple[str | Sequence[str] | None, dict[str, Classifier]]:
    if not isinstance(methods, Mapping):
        return methods, {}
    names = []
    estimators = {}
    for name, estimator in methods.items():
        if estimator is None:
            names.append(name)
        else:
            require_classifier(estimator)
            estimators[str(name)] = estimator
    return names or None, estimators
