"""How an evaluation understood its rows, and what the model or the table lacks."""

from misclass.decision.costs.describe import percent
from misclass.estimators.query import calibration_caveat
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.report.steps import how_to_explore


def list_notes(performance: Performance) -> list[str]:
    """Say how the rows were understood, and what the model or the table lacks."""
    lines = list(performance.case.data.notes)
    n_unlabelled = int((~performance.case.is_labelled).sum())
    if 0 < n_unlabelled < len(performance.case.actual):
        lines.append(f"Rows without a label, which count only for the expected cost and the drift: {n_unlabelled:,}.")

    if not performance.model.distributions_.n_columns:
        lines.append(
            "This model knows neither its training distributions nor a promised cost. So drift is not measured, and no "
            "promise is checked. Run compare again to get both."
        )
    elif performance.promised is None:
        lines.append("A model from plain fit promises no cost, so none is checked. One from compare does.")
    elif not performance.covers_promised_rows:
        share = percent(performance.case.barred_share)
        lines.append(
            f"The promise is not checked: it was made for all rows, and the rules hide the outcomes of {share}."
        )
    elif performance.own_answers is None:
        lines.append("The promise is not checked: it was made under other costs, which these rows cannot be priced by.")
    elif not performance.has_own_costs:
        lines.append("The promise was made under other costs. It is checked under those; all else is under the given.")

    if performance.case.log is not None and performance.cost:
        if not performance.rivals:
            lines.append(f"No rival's actions were tried enough to be priced. {how_to_explore()}")
        if performance.case.data.propensity is None and performance.overruled_share:
            lines.append(
                "Which rows got which action was estimated from the columns. Only the cost paid is right for sure, "
                "unless everything that drove those decisions is in the table."
            )
    if caveat := calibration_caveat(performance.model):
        lines.append(caveat)
    for what in performance.answers.keeps_own:
        lines.append(f"The model cannot decide by the given {what} without a refit, so they only price its answers.")
    return lines
