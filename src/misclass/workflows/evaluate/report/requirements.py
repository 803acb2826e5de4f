"""What the requirements reached: in sentences, and as a section of the page."""

import pandas as pd

from misclass.decision.costs.describe import percent
from misclass.reports.page import Page
from misclass.reports.wording import MISSING
from misclass.stats.intervals import Estimate
from misclass.workflows.evaluate.performance import Performance


def state_requirements(performance: Performance) -> list[str]:
    """Give a line for each requirement."""
    lines = []
    for requirement, by_model, as_taken in performance.requirements:
        figure = f"the model reaches {_write(by_model, '95% interval ')}" if by_model else "these rows cannot show it"
        if as_taken and performance.overruled_share:
            figure += f", and the actions taken {percent(as_taken.value)}"
        lines.append(f"Requirement {requirement}: {figure}.")
    return lines


def warn_of_requirements(performance: Performance) -> list[str]:
    """Name the requirements that are missed beyond chance."""
    sentences = []
    for requirement, by_model, as_taken in performance.requirements:
        if by_model and requirement.is_missed_by(by_model):
            sentences.append(
                f"The model misses the requirement {requirement} on these rows: it reaches {percent(by_model.value)}. "
                "It holds one only on rows like its training rows, so run compare on a table that includes recent ones."
            )
        elif as_taken and requirement.is_missed_by(as_taken):
            sentences.append(
                f"The actions taken miss the requirement {requirement}: they reach {percent(as_taken.value)}."
            )
    return sentences


def add_requirements(page: Page, performance: Performance) -> None:
    """Add the section, if the model has any requirement."""
    if not performance.requirements:
        return
    page.heading("Requirements")
    table = pd.DataFrame(
        {"requirement": requirement.text, "the model reaches": _write(by_model), "as taken": _write(as_taken)}
        for requirement, by_model, as_taken in performance.requirements
    )
    caption = "The brackets hold 95% intervals. A recall or a precision needs labels that stand for all rows."
    page.table("requirements", table if performance.overruled_share else table.drop(columns="as taken"), caption)


def _write(share: Estimate | None, lead: str = "") -> str:
    return f"{percent(share.value)} ({lead}{percent(share.low)} to {percent(share.high)})" if share else MISSING
