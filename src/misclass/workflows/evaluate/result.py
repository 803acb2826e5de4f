"""What `evaluate` returns, and its files."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from misclass._utils.aliases import PathLike
from misclass._utils.files import lock_folder, publish_entries
from misclass._utils.stored_folders import output_folder
from misclass.errors import MisclassError
from misclass.io.formats.detection import Location
from misclass.reports.notebook import in_frame
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.report.overview import list_figures
from misclass.workflows.evaluate.report.page import build_page
from misclass.workflows.evaluate.report.summary import summarise
from misclass.workflows.output import EVALUATION_FILES, require_ours, summary_as_json, write_files


@dataclass(repr=False)
class Evaluation:
    """What `evaluate` found. Printing it shows the figures, the verdict and what to do, and a notebook its report.

    Parameters
    ----------
    verdict : {"keep", "retrain", "unknown"}
        Whether the model should stay in use.
    summary : dict
        The content of ``summary.json``: the costs, the periods, the drift, and the verdict's reasons.

    Examples
    --------
    >>> from misclass import evaluate, load_dataset, make_classifier
    >>> X, y = load_dataset("german")
    >>> model = make_classifier("min-risk-logistic", random_state=0).fit(X[:700], y[:700])
    >>> result = evaluate(model, X[700:])
    >>> result.verdict, result.summary["rows"]
    ('unknown', 300)
    >>> result.save("checked")
    """

    verdict: str
    summary: dict[str, Any]
    performance: Performance = field(init=False)
    location: Location | None = field(init=False, default=None)  # of the rows, for their lineage

    @classmethod
    def of(cls, performance: Performance) -> Self:
        """Sum up how a model did.

        Parameters
        ----------
        performance : Performance
            The evaluation's numbers.
        """
        evaluation = cls(performance.verdict, summarise(performance))
        evaluation.performance = performance
        return evaluation

    def __repr__(self) -> str:
        verdict = f"Verdict: {self.verdict}. {' '.join(self.summary['reasons'])}"
        figures = [*list_figures(self.performance), *self.summary["audit_findings"]]
        return "\n".join([*figures, verdict, *self.summary["steps"]])

    def _repr_html_(self) -> str:
        return in_frame(self._html)

    @cached_property
    def _html(self) -> str:
        return build_page(self.performance).html()

    def files(self) -> dict[str, bytes]:
        """Give the files that `save` writes.

        Returns
        -------
        dict of str to bytes
            The content of ``summary.json`` and ``report.html``.
        """
        return {
            "summary.json": summary_as_json(self.summary),
            "report.html": self._html.encode(),
        }

    def save(self, folder: PathLike) -> None:
        """Write ``summary.json`` and ``report.html``: both, or neither.

        Parameters
        ----------
        folder : str or path
            It is made if need be, and may be in an object store. Other files in it stay.
        """
        with (
            output_folder(folder, EVALUATION_FILES, _require_replaceable) as local,
            lock_folder(local),
            publish_entries(local) as draft,
        ):
            write_files(draft, self.files())


def require_evaluation_folder(out: PathLike) -> None:
    """Refuse, before any work is done, a folder or an address that `Evaluation.save` would refuse."""
    with output_folder(out, EVALUATION_FILES, _require_replaceable):
        pass


def _require_replaceable(folder: Path) -> None:
    """Refuse a folder in which an evaluation would replace a file of the user's, or another command's report."""
    if (folder / "leaderboard.csv").exists():
        raise MisclassError(f"{folder} holds the report of a comparison. Choose another folder.")
    require_ours(folder, ["summary.json", "report.html"])
