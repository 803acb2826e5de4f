"""What `evaluate` returns, and its files."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from misclass.aliases import PathLike
from misclass.errors import MisclassError
from misclass.files import locked, publishing
from misclass.monitoring import findings
from misclass.monitoring.evidence import Evidence, Period, Rival
from misclass.monitoring.report import report
from misclass.names import text_of
from misclass.stats.intervals import Estimate

SUMMARY_VERSION = 1


@dataclass(repr=False)
class Evaluation:
    """What `evaluate` found. Printing it shows the figures, the verdict and what to do.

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
    _evidence: Evidence
    _table_name: str

    @property
    def evidence(self) -> Evidence:
        """The model, the rows and all that was worked out from them."""
        return self._evidence

    @property
    def table_name(self) -> str:
        """What the report calls the rows."""
        return self._table_name

    def __repr__(self) -> str:
        verdict = f"Verdict: {self.verdict}. {' '.join(self.summary['reasons'])}"
        return "\n".join([*findings.figures(self._evidence), verdict, *self.summary["steps"]])

    @cached_property
    def _html(self) -> str:
        return report(self._evidence, self._table_name).html()

    def files(self) -> dict[str, bytes]:
        """Give the files that `save` writes.

        Returns
        -------
        dict of str to bytes
            The content of ``summary.json`` and ``report.html``.
        """
        return {
            "summary.json": json.dumps(self.summary, indent=1, ensure_ascii=False).encode(),
            "report.html": self._html.encode(),
        }

    def save(self, folder: PathLike) -> None:
        """Write ``summary.json`` and ``report.html``: both, or neither.

        Parameters
        ----------
        folder : str or path
            It is made if need be. Other files in it stay.
        """
        require_no_other_report(Path(folder))
        with locked(Path(folder)), publishing(Path(folder)) as draft:
            for name, content in self.files().items():
                (draft / name).write_bytes(content)


def require_no_other_report(folder: Path) -> None:
    """Refuse the folder of a comparison or a study, whose report has the same name."""
    if (folder / "leaderboard.csv").exists() or (folder / "scores.csv").exists():
        raise MisclassError(f"{folder} holds the report of a comparison or a study. Choose another folder.")


def conclude(evidence: Evidence, table_name: str) -> Evaluation:
    """Sum up the evidence."""
    return Evaluation(evidence.verdict, _summary(evidence), evidence, table_name)


def _summary(evidence: Evidence) -> dict[str, Any]:
    intake = evidence.intake
    class_shares = dict(zip(map(text_of, intake.classes), intake.class_shares.tolist(), strict=True))
    return {
        "version": SUMMARY_VERSION,
        "verdict": evidence.verdict,
        "reasons": findings.reasons(evidence),
        "steps": findings.steps(evidence),
        "rows": len(intake.actual),
        "labelled_rows": int(intake.is_labelled.sum()),
        "cost": _value(evidence.cost),
        "interval": _interval(evidence.cost),
        "expected_cost": evidence.expected_cost.value,
        "promised_cost": _value(evidence.comparable_promise),
        "promise": _promise(evidence),
        "rivals": {name: _rival(evidence, rival) for name, rival in evidence.rivals.items()},
        "periods": [_period(period) for period in evidence.periods],
        "drift": {drift.column: drift.psi for drift in evidence.drift},
        "drifted": [drift.column for drift in evidence.drifted],
        "actions": evidence.answers.shares(),
        "class_shares": class_shares if evidence.cost else None,
        "currency": findings.currency(evidence),
        "notes": findings.notes(evidence),
        "warnings": findings.warnings(evidence),
    }


def _promise(evidence: Evidence) -> dict[str, Any] | None:
    if evidence.promised is None:
        return None
    return {
        "cost": evidence.promised.value,
        "interval": _interval(evidence.promised),
        "paid": _value(evidence.cost_as_promised),
        "broken": evidence.breaks_promise,
    }


def _rival(evidence: Evidence, rival: Rival) -> dict[str, Any]:
    figures = {"cost": rival.cost, "saving": rival.saving.value, "interval": _interval(rival.saving)}
    return figures if rival.action is None else {"action": text_of(evidence.answers.actions[rival.action])} | figures


def _period(period: Period) -> dict[str, Any]:
    return {
        "period": period.name,
        "rows": period.rows,
        "labelled_rows": period.labelled_rows,
        "cost": _value(period.cost),
        "interval": _interval(period.cost),
        "expected_cost": period.expected_cost,
    }


def _value(estimate: Estimate | None) -> float | None:
    return None if estimate is None else estimate.value


def _interval(estimate: Estimate | None) -> list[float] | None:
    return None if estimate is None else estimate.interval
