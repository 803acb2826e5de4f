"""What `compare` returns, and its files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from misclass._utils.aliases import PathLike
from misclass._utils.files import lock_folder, publish_entries
from misclass._utils.messages import warn
from misclass._utils.stored_folders import output_folder
from misclass.decision.costs.describe import amount
from misclass.estimators.base import CostClassifier
from misclass.estimators.external.classifier import unwrap
from misclass.io.writing import csv_text
from misclass.persistence.packing import UnsavableError
from misclass.persistence.storage import require_replaceable, save
from misclass.reports.notebook import in_frame
from misclass.reports.page import Page
from misclass.tracking.runs import Tracked
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.report.briefing import Briefing
from misclass.workflows.compare.report.first_screen import first_screen
from misclass.workflows.compare.report.statistics import not_on_the_board, statistics, verdict
from misclass.workflows.compare.report.summary import summarise
from misclass.workflows.output import (
    COMPARISON_FILES,
    REPORT_FILES,
    keep_earlier_model,
    require_ours,
    summary_as_json,
    write_files,
)
from misclass.workflows.scorecard_file import SCORECARD_FILE, update_scorecard


@dataclass(repr=False)
class Comparison:
    """What `compare` found. Printing it shows the leaderboard and the findings, and a notebook its report.

    Parameters
    ----------
    leaderboard : DataFrame
        A row for each method, cheapest first, as in ``leaderboard.csv``.
    model : classifier
        The winner, refitted on all rows.
    winner : str
        The name of the cheapest method.
    tied_with_winner : list of str
        The methods that are not significantly dearer. Without any, the winner is a clear one.
    winner_cost : float
        The cost per row of the whole choice, on rows that took no part in it.
    summary : dict
        The content of ``summary.json``, which also has the skipped methods and the warnings.

    Attributes
    ----------
    deployed_model : classifier
        What is saved and registered: `model`, with the table's columns and the costs if it is a bare estimator.
    tracked : Tracked
        The ids of the MLflow experiment and runs, if they were logged.

    Examples
    --------
    >>> from misclass import compare, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> result = compare(X, y, {"die": {"live": 5}, "live": {"die": 1}}, methods="min-risk-logistic", jobs=1)
    >>> result.winner
    'min-risk-logistic'
    >>> result.save("hepatitis")
    """

    leaderboard: pd.DataFrame
    model: Any
    winner: str
    tied_with_winner: list[str]
    winner_cost: float
    summary: dict[str, Any]
    evidence: Evidence = field(init=False)
    deployed_model: CostClassifier = field(init=False)
    tracked: Tracked = field(init=False, default_factory=Tracked)
    _briefing: Briefing = field(init=False)

    @classmethod
    def of(cls, evidence: Evidence, model: CostClassifier) -> Self:
        """Sum up the evidence.

        Parameters
        ----------
        evidence : Evidence
            The comparison's numbers.
        model : classifier
            The refitted winner.
        """
        briefing = Briefing.of(evidence)
        figures = (evidence.winner, evidence.tied, evidence.savings.cost.value, summarise(evidence, briefing))
        comparison = cls(evidence.leaderboard, unwrap(model), *figures)
        comparison.evidence, comparison.deployed_model, comparison._briefing = evidence, model, briefing
        return comparison

    @property
    def verdict(self) -> str:
        """Who won, and how surely, in a sentence."""
        return verdict(self.evidence)

    @property
    def ranking(self) -> pd.DataFrame:
        """The leaderboard as it is shown: without its savings, which flatter the winner."""
        return self.leaderboard[["method", "cost", "ci_low", "ci_high", "p_value"]]

    @property
    def findings(self) -> list[str]:
        """Whether to use the winner, its saving, cost, actions and rule, and what they assume, in sentences."""
        return self._briefing.sentences()

    @property
    def headline(self) -> str:
        """The first of the `findings`: whether to use the winner, and its saving and cost with their intervals."""
        return " ".join(self._briefing.headlines())

    def __repr__(self) -> str:
        lines = [self.ranking.to_string(index=False, float_format=amount), ""]
        lines += [f"{name}: {remark}." for name, remark in self.summary["remarks"].items()]
        lines += not_on_the_board(self.summary["skipped"])
        lines += [self.verdict, "", *self.findings]
        if self.summary.get("earlier_model"):
            lines.append(f"The model that was in the folder is kept there, in {self.summary['earlier_model']}.")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return in_frame(self._html())

    @cached_property
    def _statistics(self) -> Page:
        return statistics(self.evidence)

    def _html(self) -> str:
        page = first_screen(self.evidence, self._briefing, self.summary.get("registry"))
        page.extend(self._statistics)
        return page.html()

    def files(self) -> dict[str, bytes]:
        """Give the files that `save` writes beside the model.

        Returns
        -------
        dict of str to bytes
            The content of ``leaderboard.csv``, ``summary.json``, ``report.html`` and any ``scorecard.csv``.
        """
        readability = self.evidence.readability
        return ({SCORECARD_FILE: csv_text(readability.model.points_).encode()} if readability else {}) | {
            "leaderboard.csv": csv_text(self.leaderboard).encode(),
            "summary.json": summary_as_json(self.summary),
            "report.html": self._html().encode(),
        }

    def save(self, folder: PathLike) -> None:
        """Write ``leaderboard.csv``, ``summary.json``, ``report.html`` and ``model/``: all of them, or none.

        Parameters
        ----------
        folder : str or path
            It is made if need be, and may be in an object store. Other files in it stay, and a model that was there is
            kept in ``earlier/``.
        """
        with comparison_folder(folder) as local:
            publish(self, local)


@contextmanager
def comparison_folder(out: PathLike) -> Iterator[Path]:
    """Hold the folder for a comparison's files. For an address it is a copy, which is uploaded when the block ends."""
    with output_folder(out, COMPARISON_FILES, _require_replaceable) as folder, lock_folder(folder):
        yield folder


def _require_replaceable(folder: Path) -> None:
    """Refuse a folder in which a comparison would replace a file of the user's."""
    require_replaceable(folder / "model")
    require_ours(folder, REPORT_FILES)


def publish(comparison: Comparison, folder: Path) -> bool:
    """Write a comparison to a folder that the caller has locked, and say whether its model could be saved."""
    with publish_entries(folder) as draft:
        try:
            save(comparison.deployed_model, draft / "model")
        except UnsavableError as error:
            warn([f"{folder / 'model'} is left empty. {error}"])
            (draft / "model").mkdir()
        kept = keep_earlier_model(folder, draft / "model")
        comparison.summary["earlier_model"] = kept and kept.relative_to(folder).as_posix()
        files = comparison.files()
        update_scorecard(folder, draft, files.pop(SCORECARD_FILE, None))
        write_files(draft, files)
        return any((draft / "model").iterdir())
