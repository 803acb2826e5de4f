"""How an evaluation understood its rows, and what the model or the table lacks."""

from misclass.decision.costs.describe import percent
from misclass.errors import row_count
from misclass.estimators.query import calibration_caveat
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.report.steps import how_to_explore


def list_notes(performance: Performance) -> list[str]:
    """Say how the rows were understood, and what the model or the table lacks."""
    lines = list(performance.case.data.notes)
    n_unlabelled = performance.n_rows - performance.rows.totals.n_recorded
    if 0 < n_unlabelled < performance.n_rows:
        lines.append(f"Rows without a label, which count only for the expected cost and the drift: {n_unlabelled:,}.")

    if performance.rows.is_sampled:
        lines.append(_describe_sample(performance))

    if not performance.model.distributions_.n_columns:
        lines.append(
            "This model knows neither its training distributions nor a promised cost. So drift is not measured, and no "
            "promise is checked. Run compare again to get both."
        )
    elif performance.promise.promised is None:
        lines.append("A model from plain fit promises no cost, so none is checked. One from compare does.")
    elif not performance.labels.cover_promised_rows:
        share = percent(performance.case.barred_share)
        lines.append(
            f"The promise is not checked: it was made for all rows, and the rules hide the outcomes of {share}."
        )
    elif performance.promise.own_case is None:
        lines.append("The promise is not checked: it was made under other costs, which these rows cannot be priced by.")
    elif not performance.promise.has_own_costs:
        lines.append("The promise was made under other costs. It is checked under those; all else is under the given.")

    if performance.case.log is not None and performance.cost:
        if not performance.rivals:
            lines.append(f"No rival's actions were tried enough to be priced. {how_to_explore(performance)}")
        if performance.case.data.propensity is None and performance.overruled_share:
            lines.append(
                "Which rows got which action was estimated from the columns. Only the cost paid is right for sure, "
                "unless everything that drove those decisions is in the table."
            )
    if caveat := calibration_caveat(performance.model):
        lines.append(caveat)
    for what in performance.rows.keeps_own:
        lines.append(f"The model cannot decide by the given {what} without a refit, so they only price its answers.")
    return lines


def _describe_sample(performance: Performance) -> str:
    case = performance.case
    exact, also = "The costs, the shares and the counts", ""
    if case.seen_weight is not None:
        exact, also = "The expected cost, the actions' shares and the counts", "other costs, the "
    elif case.log is not None:
        exact, also = "The costs paid and expected, the shares and the counts", "other costs, the "
    return (
        f"{exact} are those of all {row_count(performance.n_rows)}. The {also}intervals, the drift and any audit "
        f"rest on a weighted sample of {len(case.actual):,} that favours rare classes and costly rows, so the "
        "intervals err on the wide side."
    )
