"""Why an evaluation's verdict is what it is, in sentences."""

from misclass._utils.names import text_of
from misclass.decision.costs.describe import amount, percent
from misclass.errors import listing, row_count
from misclass.workflows.evaluate.performance import LEAST_LABELS, Performance
from misclass.workflows.evaluate.report.departures import blame_departures
from misclass.workflows.evaluate.report.wording import name_rival, name_stretch, write_margin, write_money
from misclass.workflows.evaluate.rivals import Rival

HEADLINES = {"keep": "Keep the model.", "retrain": "Retrain the model.", "unknown": "No verdict yet."}


def list_reasons(performance: Performance) -> list[str]:
    """Say why the verdict is what it is."""
    if performance.cost is None:
        return [*_explain_floor(performance), _explain_missing_cost(performance), *_blame_others(performance)]

    rivals = list(performance.rivals.values())
    against_promise = _compare_with_promise(performance)
    if performance.verdict == "retrain":
        causes = against_promise if performance.promise.is_broken else []
        causes += [_compare_with_rival(performance, rival) for rival in rivals if rival.wins]
        causes += _describe_dear_stretch(performance)
    elif not performance.has_new_rows:
        causes = ["The model was trained on every row of this table, and such rows flatter it."]
    elif performance.labels.n_rows < LEAST_LABELS:
        causes = [
            f"The outcome is known for only {row_count(performance.labels.n_rows)}, and {LEAST_LABELS} are needed."
        ]
    elif performance.dear_stretch:
        causes = _describe_dear_stretch(performance)
    elif performance.rows.may_be_young:
        causes = ["Some rows may be too young for their outcomes to be known, which can hide a rise in the cost."]
    elif performance.lacks_a_yardstick:
        causes = ["The model promised no cost, and the log does not show what other actions would have cost."]
    else:
        causes = against_promise + [
            _compare_with_rival(performance, rival) for rival in performance.close_rivals or rivals[:1]
        ]
    return causes + _describe_outcome_shift(performance) + _blame_others(performance)


def _blame_others(performance: Performance) -> list[str]:
    if performance.verdict != "unknown" or not performance.labels.overrides_hide_much:
        return blame_departures(performance)
    return ["Overrides have hidden too many of the outcomes that would tell.", *blame_departures(performance)]


def _describe_dear_stretch(performance: Performance) -> list[str]:
    stretch, promised = performance.dear_stretch, performance.promise.comparable
    if stretch is None or promised is None:
        return []
    judgement = "That is beyond chance, and the earlier rows hide it."
    if stretch.may_be_young:
        judgement = "Outcomes that are still to come could explain that."
    elif not stretch.is_beyond_chance:
        judgement = "That may be a passing spell."
    subject = _say_it_costs(performance)
    return [
        f"In {name_stretch(performance, stretch.periods)}, {subject} {write_money(performance, stretch.cost.value)} "
        f"per row {write_margin(stretch.cost)}, where {amount(promised.value)} was promised. {judgement}"
    ]


def _explain_floor(performance: Performance) -> list[str]:
    partial, promised = performance.partial_evidence, performance.promise.comparable
    if not (partial and promised and performance.floor_breaks_promise):
        return []
    return [
        f"Whatever the missing outcomes are, it costs at least {write_money(performance, partial.floor.value)} per row"
        f" {write_margin(partial.floor)}, where {amount(promised.value)} was promised."
    ]


def _describe_outcome_shift(performance: Performance) -> list[str]:
    shift = performance.labels.shift
    if shift is None:
        return []
    label = text_of(performance.case.classes[shift.label])
    change = f"from {percent(shift.assumed)} to {percent(shift.share)}"
    return [f"The outcomes have changed: the share of {label!r} has gone {change}."]


def _explain_missing_cost(performance: Performance) -> str:
    if reopened := performance.labels.reopened_gap:
        return (
            f"The model decides {row_count(reopened.n_rows)} in which today's action is forbidden by "
            f"{listing(reopened.rules)}, and {reopened.n_labelled or 'none'} of them have a label. So the labelled "
            "rows cannot show the cost."
        )
    if performance.labels.lone_class is not None:
        label = text_of(performance.case.classes[performance.labels.lone_class])
        return f"The only rows with a label are {label!r}, so they cannot show the cost."
    if gap := performance.labels.gap:
        action = text_of(performance.case.actions[gap.action])
        if performance.labels.lone_class_in_gap is not None:
            label = text_of(performance.case.classes[performance.labels.lone_class_in_gap])
            return f"Of the rows that get {action!r}, only {label!r} ones have a label. So they cannot show the cost."
        return (
            f"Having a label depends on the action: {gap.share_labelled:.0%} of the rows that get {action!r} have one, "
            f"against {gap.share_of_others:.0%} of the others. So the labelled rows cannot show the cost."
        )
    if untried_share := performance.labels.untried_share:
        return (
            f"On {untried_share:.0%} of the rows the model's action was hardly ever taken on rows like "
            "them. So the log cannot show what the model costs."
        )
    return "No row has a label, so the cost paid is not known."


def _compare_with_promise(performance: Performance) -> list[str]:
    cost, promised = performance.promise.cost, performance.promise.promised
    if cost is None or promised is None:
        return []
    subject = _say_it_costs(performance)
    subject = (
        subject.capitalize()
        if performance.promise.has_own_costs
        else f"Under the costs that it was compared by, {subject}"
    )
    figures = f"{subject} {write_money(performance, cost.value)} per row, where {amount(promised.value)} was promised"
    excess = cost.value - promised.value
    if performance.promise.is_broken:
        size = f"{excess / promised.value:.0%} more" if promised.value > 0 else f"{amount(excess)} more"
        return [f"{figures}: {size}, which is beyond chance."]
    if performance.promise.may_be_broken:
        return [f"{figures}. These rows leave room for a cost of up to {amount(cost.high)}."]
    if performance.promise.looks_exceeded:
        return [f"{figures}. That may be chance."]
    return [f"{figures}."]


def _compare_with_rival(performance: Performance, rival: Rival) -> str:
    name = name_rival(performance, rival)
    if rival.wins:
        loss = rival.saving.times(-1)
        return f"It costs {write_money(performance, loss.value)} per row more than {name} {write_margin(loss)}."
    if rival.is_close and rival not in performance.close_rivals:
        return f"Too few rows got other actions to tell whether it still costs less than {name}."
    if rival.is_close:
        return f"It may cost up to {write_money(performance, -rival.saving.low)} per row more than {name}."
    if rival.saving.low > 0:
        saved = write_money(performance, rival.saving.value)
        return f"It saves {saved} per row against {name} {write_margin(rival.saving)}."
    return f"It is not shown to cost more or less than {name}."


def _say_it_costs(performance: Performance) -> str:
    return "its own actions cost" if performance.overruled_share else "it costs"
