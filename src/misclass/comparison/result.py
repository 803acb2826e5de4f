"""What `compare` returns, and its files."""

import json
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from misclass.aliases import PathLike
from misclass.comparison.briefing import Briefing
from misclass.comparison.evidence import Evidence
from misclass.comparison.first_screen import first_screen
from misclass.comparison.importance import Importance, measure_importance
from misclass.comparison.plan import CURRENT
from misclass.comparison.promising import promise_of
from misclass.comparison.report import not_on_the_board, remarks, statistics, verdict
from misclass.comparison.savings import Savings
from misclass.comparison.sensitivity import steady_range
from misclass.costs.describe import amount
from misclass.deadlines import NEVER, Deadline
from misclass.errors import MisclassWarning
from misclass.files import locked, publishing
from misclass.methods.base import CostClassifier
from misclass.methods.foreign import unwrapped
from misclass.methods.packing import UnsavableError
from misclass.methods.storage import require_replaceable, save
from misclass.reports.page import Page
from misclass.tracking.runs import Tracked
from misclass.writing import csv_text

SUMMARY_VERSION = 1


@dataclass(repr=False)
class Comparison:
    """What `compare` found. Printing it shows the leaderboard and the findings.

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
    _evidence: Evidence
    _deployed_model: CostClassifier
    _importance: Importance
    _briefing: Briefing
    _tracked: Tracked = field(default_factory=Tracked)

    @property
    def verdict(self) -> str:
        """Who won, and how surely, in a sentence."""
        return verdict(self._evidence)

    @property
    def ranking(self) -> pd.DataFrame:
        """The leaderboard as it is shown: without its savings, which flatter the winner."""
        return self.leaderboard[["method", "cost", "ci_low", "ci_high", "p_value"]]

    @property
    def deployed_model(self) -> CostClassifier:
        """What is saved and registered: `model`, with the table's columns and the costs if it is a bare estimator."""
        return self._deployed_model

    @property
    def findings(self) -> list[str]:
        """Whether to use the winner, its saving, cost, actions and rule, and what they assume, in sentences."""
        return self._briefing.sentences()

    @property
    def headline(self) -> str:
        """The first of the `findings`: whether to use the winner, and its saving and cost with their intervals."""
        return " ".join(self._briefing.headlines())

    @property
    def tracked(self) -> Tracked:
        """The ids of the MLflow experiment and runs, if they were logged."""
        return self._tracked

    @tracked.setter
    def tracked(self, tracked: Tracked) -> None:
        self._tracked = tracked

    def __repr__(self) -> str:
        lines = [self.ranking.to_string(index=False, float_format=amount), ""]
        lines += [f"{name}: {remark}." for name, remark in self.summary["remarks"].items()]
        lines += not_on_the_board(self.summary["skipped"])
        return "\n".join([*lines, self.verdict, "", *self.findings])

    @cached_property
    def _statistics(self) -> Page:
        return statistics(self._evidence, self._importance)

    def _html(self) -> str:
        page = first_screen(self._evidence, self._briefing, self.summary.get("registry"))
        page.extend(self._statistics)
        return page.html()

    def files(self) -> dict[str, bytes]:
        """Give the files that `save` writes beside the model.

        Returns
        -------
        dict of str to bytes
            The content of ``leaderboard.csv``, ``summary.json`` and ``report.html``.
        """
        return {
            "leaderboard.csv": csv_text(self.leaderboard).encode(),
            "summary.json": json.dumps(self.summary, indent=1, ensure_ascii=False).encode(),
            "report.html": self._html().encode(),
        }

    def save(self, folder: PathLike) -> None:
        """Write ``leaderboard.csv``, ``summary.json``, ``report.html`` and ``model/``: all of them, or none.

        Parameters
        ----------
        folder : str or path
            It is made if need be. Other files in it stay.
        """
        require_replaceable(Path(folder) / "model")
        with locked(Path(folder)):
            publish(self, Path(folder))


def conclude(evidence: Evidence, model: CostClassifier, deadline: Deadline = NEVER) -> Comparison:
    """Sum up the evidence, given the refitted winner. The columns' worth is measured only until the deadline."""
    model.promise_ = promise_of(evidence)
    importance = measure_importance(evidence, deadline)
    savings = Savings.of(evidence)
    briefing = Briefing.of(evidence, savings, model.policy_)
    summary = _summary(evidence, savings, briefing) | {"importance": importance.by_column()}
    return Comparison(
        evidence.leaderboard,
        unwrapped(model),
        evidence.winner,
        evidence.tied,
        savings.cost.value,
        summary,
        evidence,
        model,
        importance,
        briefing,
    )


def publish(comparison: Comparison, folder: Path) -> bool:
    """Write a comparison to a folder that the caller has locked, and say whether its model could be saved."""
    with publishing(folder) as draft:
        for name, content in comparison.files().items():
            (draft / name).write_bytes(content)
        try:
            save(comparison.deployed_model, draft / "model")
        except UnsavableError as error:
            warnings.warn(f"{folder / 'model'} is left empty. {error}", MisclassWarning, stacklevel=3)
            (draft / "model").mkdir()
            return False
    return True


def _summary(evidence: Evidence, savings: Savings, briefing: Briefing) -> dict[str, Any]:
    intake = evidence.intake
    return {
        "version": SUMMARY_VERSION,
        "rows": len(intake.actual),
        "classes": intake.class_sizes,
        "columns": intake.kinds,
        "winner": evidence.winner,
        "tied_with_winner": evidence.tied,
        **savings.summary(),
        "actions": briefing.actions,
        "rule": briefing.rule,
        "risks": briefing.risks,
        "current_actions": None if intake.current is None else evidence.action_shares(CURRENT),
        "class_shares": intake.class_shares,
        "limits": [str(limit) for limit in intake.limits],
        "currency": evidence.plan.settings.currency,
        "winner_range": tuple(steady_range(evidence.method_sweep, evidence.winner)),
        "validation": evidence.plan.splits.description,
        "costs": intake.costs.to_dict(),
        "remarks": remarks(evidence),
        "skipped": evidence.skipped,
        "notes": intake.notes,
        "warnings": intake.warnings,
    }
