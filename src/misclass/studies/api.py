"""`misclass.study`: a paper's study from Python, with tables and estimators that are in memory."""

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from misclass.aliases import Classifier, ColumnLike, PathLike, TableLike
from misclass.errors import MisclassError, MisclassWarning, require_known
from misclass.methods.training_data import as_names
from misclass.reading.schema import TypesLike, as_types
from misclass.settings import Execution, Settings
from misclass.studies.boosting.settings import BoostingStudy
from misclass.studies.manifest import Results
from misclass.studies.networks.settings import NetworkStudy
from misclass.studies.settings import Profile, Request
from misclass.studies.workflow import RESULTS_FOLDER, run_study
from misclass.tracking.runs import Tracked

DatasetsLike = str | Sequence[str] | Mapping[str, tuple[TableLike, ColumnLike] | None]
MethodsLike = str | Sequence[str] | Mapping[str, Classifier | None]
OwnT = TypeVar("OwnT")

_SETTINGS_OF_STUDY = {settings.study: settings for settings in (NetworkStudy, BoostingStudy)}
_ORIGIN = "the arguments"
_CALLER_OF_STUDY = 4  # frames up from `_warn`


class _Scope(Settings):
    """The arguments that belong to no section of the settings."""

    profile: Profile = "quick"
    seed: int = 0


@dataclass(repr=False)
class Study:
    """What `study` found. Printing it shows the summary.

    Parameters
    ----------
    summary : DataFrame
        A row for each method, and a column for each group of data sets and kind of figure.
    caption : str
        What the summary's figures are: mean cost ratios for the networks, mean F-measures and G-means for boosting.
    scores : DataFrame
        A row for each data set, method, setting, repeat and fold, as in ``scores.csv``.
    tables : dict of str to DataFrame
        The report's tables, by their names in ``tables/``. ``"claims"`` has the verdicts on the paper's claims.
    report : Path or None
        The file ``report.html``, if `out` was given.
    tracked : Tracked
        The ids of the MLflow `experiment` and the `run_ids`, if the runs were logged.

    Examples
    --------
    >>> from misclass import study
    >>> result = study("boosting", datasets="hepatitis", methods="adac2", repeats=1, negative_costs=[0.5], jobs=1)
    >>> result.scores.shape[0]
    10
    >>> result.tables["datasets"].rows.tolist()
    [155]
    """

    summary: pd.DataFrame
    caption: str
    scores: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    report: Path | None
    tracked: Tracked

    def __repr__(self) -> str:
        return f"{self.caption}:\n{self.summary.rename_axis(None).round(3).to_string()}"


def study(
    name: str,
    datasets: DatasetsLike | None = None,
    methods: MethodsLike | None = None,
    *,
    out: PathLike | None = None,
    profile: str = "quick",
    repeats: int | None = None,
    folds: int = 10,
    drop: str | Sequence[str] | None = None,
    positive: str | int | Sequence[str | int] | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    types: TypesLike | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    track: bool = False,
    **settings: object,
) -> Study:
    """Run a paper's study, on its data sets and methods or on your own.

    All methods meet the same folds and the same costs, which the paper's protocol chooses.

    Parameters
    ----------
    name : {"networks", "boosting"}
        Zhou & Liu's study of neural networks, or Yin et al.'s of boosting, which takes only two-class sets.
    datasets : str, list of str or dict, optional
        Names of public sets and ``"FILE:TARGET"`` for your files; or ``{name: (X, y)}`` for tables in memory, where
        None stands for the public set of that name. By default those of the profile.
    methods : str, list of str or dict, optional
        Names of methods and ``"module:Name"`` for your classes; or ``{name: estimator}``, where None stands for the
        built-in method of that name. An estimator is any scikit-learn classifier, and gets each setting's ``costs``
        if it has that parameter. By default the paper's methods.
    out : str or path, optional
        A folder for the report and for resuming. Nothing is written without it.
    profile : {"quick", "paper"}, default="quick"
        Chooses the data sets and the repeats where they are not given. "quick" needs no network.
    repeats : int, optional
        Of the cross-validation. By default the profile's.
    folds : int, default=10
        Of the cross-validation.
    drop : str or list of str, optional
        Columns of your own tables not to learn from.
    positive : label or list of labels, optional
        The positive class of each of your own two-class tables. By default the smaller class.
    decimal : {".", ","}, optional
        The decimal mark, where a file of yours leaves it open.
    dates : {"day-first", "month-first", "year-first"}, optional
        The order of day and month, where a file of yours leaves it open.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, for each table of yours that has the column.
    encoding : str, optional
        The encoding of your files, such as ``"windows-1250"``. By default it is detected.
    no_header : bool, default=False
        Your files start with data. Their columns are named ``"1"``, ``"2"``, and so on.
    seed : int, default=0
        The same seed gives the same results.
    jobs : int, optional
        Worker processes; by default one for each core.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    cluster : str, optional
        The address of a Dask scheduler to run on.
    track : bool, default=False
        Log the runs to MLflow.
    **settings : dict
        The study's other keys in ``params.yaml``, with the same defaults. Networks: `kdd99`, `cost_types`,
        `curve_points`, `hidden_units`, `epochs`, `weight_decay` and `scaling`. Boosting: `negative_costs`, `rounds`,
        `tree`, `max_depth` and `resample`.

    Returns
    -------
    Study
        The summary, every fold's scores and the report's tables.

    See Also
    --------
    compare : Finds the cheapest method for one table under costs of your own.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from misclass import study
    >>> X, y = make_classification(weights=[0.7], random_state=0)
    >>> datasets = {"mine": (X, y), "hepatitis": None}
    >>> methods = {"bp": None, "bayes": GaussianNB()}
    >>> result = study("networks", datasets, methods, repeats=1, curve_points=0, jobs=1)
    >>> result.summary.index.tolist()
    ['bp', 'bayes']
    >>> result.scores.dataset.unique().tolist()
    ['mine', 'hepatitis']
    """
    require_known("study", [name], _SETTINGS_OF_STUDY)
    dataset_names, tables = _names_and_own(datasets, "datasets")
    method_names, estimators = _names_and_own(methods, "methods")
    _require_pairs(tables)

    study_settings = _SETTINGS_OF_STUDY[name].checked(
        _ORIGIN,
        datasets=dataset_names,
        methods=method_names,
        repeats=repeats,
        folds=folds,
        drop=_as_list(drop),
        positive=_as_list(positive),
        decimal=decimal,
        dates=dates,
        types=as_types(types),
        encoding=encoding,
        no_header=no_header,
        **settings,
    )
    scope = _Scope.checked(_ORIGIN, profile=profile, seed=seed)
    execution = Execution.checked(_ORIGIN, jobs=jobs, device=device, cluster=cluster, track=track)
    request = Request(study_settings, scope.profile, scope.seed, execution, tables, estimators)

    with tempfile.TemporaryDirectory() as temporary_folder:
        folder = Path(temporary_folder if out is None else out)
        outcome = run_study(request, folder, warn=_warn)
        return Study(
            summary=outcome.summary.table,
            caption=outcome.summary.caption,
            scores=Results(folder / RESULTS_FOLDER).scores,
            tables={path.stem: _read_back(path) for path in sorted((folder / "tables").glob("*.csv"))},
            report=None if out is None else folder / "report.html",
            tracked=outcome.tracked,
        )


def _names_and_own(
    entries: str | Sequence[str] | Mapping[str, OwnT | None] | None, argument: str
) -> tuple[str | Sequence[str] | None, dict[str, OwnT]]:
    """Split `datasets` or `methods` into all the names, in their order, and the user's objects by name."""
    if not isinstance(entries, Mapping):
        if isinstance(entries, list | tuple) and not all(isinstance(entry, str) for entry in entries):
            raise MisclassError(f"A list of {argument} holds only names. Give your own in a dict, by name.")
        return entries, {}

    by_name = {str(name).strip(): entry for name, entry in entries.items()}
    if "" in by_name or len(by_name) < len(entries):
        raise MisclassError(f"Each of the {argument} needs a name of its own, which is not blank.")
    return list(by_name), {name: entry for name, entry in by_name.items() if entry is not None}


def _require_pairs(tables: Mapping[str, object]) -> None:
    for name, table in tables.items():
        if not isinstance(table, tuple | list) or len(table) != 2:
            raise MisclassError(f"The data set {name!r} must be a pair (X, y), or None for a public set.")


def _as_list(names: object) -> list[object] | None:
    """Keep one name whole, where the settings would split it at its commas."""
    return as_names(names) or None


def _warn(warning: str) -> None:
    in_python = warning.replace("--drop", "drop=").replace("--positive", "positive=")
    warnings.warn(in_python, MisclassWarning, stacklevel=_CALLER_OF_STUDY)


def _read_back(path: Path) -> pd.DataFrame:
    """Read a table of the report, in which a name such as `2024` or `NA` is text."""
    return pd.read_csv(path, dtype={"dataset": "str", "method": "str"}, keep_default_na=False, na_values=[""])
