"""`misclass.study`: a paper's study from Python, with tables and estimators that are in memory."""

import html
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from misclass._utils.aliases import Classifier, ColumnLike, TableLike
from misclass._utils.object_stores import is_object_store
from misclass._utils.paths import name_in
from misclass._utils.signatures import takes_options
from misclass.data.roles import as_names
from misclass.errors import MisclassError, require_known
from misclass.io.schema import as_types
from misclass.papers.manifest import Results
from misclass.papers.registry.options import StudyOptions
from misclass.papers.workflow import RESULTS_FOLDER, run_study, study_folder
from misclass.tracking.runs import Tracked

DatasetsLike = str | Sequence[str] | Mapping[str, tuple[TableLike, ColumnLike] | None]
MethodsLike = str | Sequence[str] | Mapping[str, Classifier | None]
OwnT = TypeVar("OwnT")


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
    report : Path, str or None
        The file ``report.html``, if `out` was given. In an object store, it is its address.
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
    report: Path | str | None
    tracked: Tracked

    def __repr__(self) -> str:
        return f"{self.caption}:\n{self.summary.rename_axis(None).round(3).to_string()}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.caption)}</p>{self.summary.rename_axis(None).round(3).to_html()}"


@takes_options(StudyOptions, defaults={"track": False})
def study(name: str, datasets: DatasetsLike | None = None, methods: MethodsLike | None = None, **options: Any) -> Study:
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
    **options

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
    require_known("study", [name], ["networks", "boosting"])
    dataset_names, tables = _names_and_own(datasets, "datasets")
    method_names, estimators = _names_and_own(methods, "methods")
    _require_pairs(tables)

    # Names are kept whole, where the options would split one at its commas.
    options |= {key: as_names(options.get(key)) or None for key in ("drop", "positive")}
    options["types"] = as_types(options.get("types"))
    checked = StudyOptions.checked(name=name, datasets=dataset_names, methods=method_names, **options)
    request = replace(checked.request(), tables=tables, estimators=estimators)
    out = checked.out

    with tempfile.TemporaryDirectory() as temporary, study_folder(temporary if out is None else out) as folder:
        outcome = run_study(request, folder)
        return Study(
            summary=outcome.summary.table,
            caption=outcome.summary.caption,
            scores=Results(folder / RESULTS_FOLDER).all_scores,
            tables={path.stem: _read_back(path) for path in sorted((folder / "tables").glob("*.csv"))},
            report=None if out is None else _report_in(out),
            tracked=outcome.tracked,
        )


def _report_in(out: str) -> Path | str:
    return name_in(out, "report.html") if is_object_store(out) else Path(out, "report.html")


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


def _read_back(path: Path) -> pd.DataFrame:
    """Read a table of the report, in which a name such as `2024` or `NA` is text."""
    return pd.read_csv(path, dtype={"dataset": "str", "method": "str"}, keep_default_na=False, na_values=[""])
