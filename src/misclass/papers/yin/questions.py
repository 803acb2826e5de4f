"""The questions that Yin et al. leave open. Each gets a section if the study has the results that answer it."""

import pandas as pd

from misclass.papers.contrasts import TEST_IN_WORDS, Contrast, shown_contrasts, total_costs
from misclass.papers.manifest import Results
from misclass.papers.variants import variant_name
from misclass.papers.yin.analysis import TESTED_MEASURES
from misclass.reports.page import Page

_ADVISED_COST = "0.7"
_CALIBRATED = "adamec"
_OUTER_FOLD = ["dataset", "method", "repeat", "fold"]
# Total costs can be compared between variants that agree in these.
_PROTOCOL = ("seed", "repeats", "folds", "negative_costs", "positive")


def add_open_questions(page: Page, results: Results) -> None:
    """Add the sections for which there are results."""
    if not (table := tuned_against_advised(results)).empty:
        page.heading("Does choosing C_N by cross-validation beat 0.7?")
        caption = (
            "Mean scores on the test folds. For each fold, the tuned C_N is the one with the best score by the same "
            f"measure in a cross-validation within its training rows. {TEST_IN_WORDS}"
        )
        page.table("tuned_costs", table, caption, shown=shown_contrasts(table))

    if not (table := rules_against_calibration(results)).empty:
        page.heading("Does any rule beat calibrated AdaBoost?")
        caption = (
            "Each rule's cost over that of adamec, which is plain AdaBoost with calibration and minimum risk. Each C_N "
            "is taken as the real cost, and the costs are added up on each data set. The geometric mean of those "
            f"ratios is shown, and below 1 the rule is cheaper. {TEST_IN_WORDS}"
        )
        if "best_reading" in table:
            caption += " A rule's best reading is picked by these same results, which favours the rule."
        page.table("against_adamec", table, caption, shown=shown_contrasts(table))


def tuned_against_advised(results: Results) -> pd.DataFrame:
    """Compare the C_N of the inner folds with the paper's advice, in the first variant that has inner folds."""
    tuned = next((variant for variant in results.variants if variant.manifest.results["tuning"]), None)
    if tuned is None or _ADVISED_COST not in set(tuned.scores.setting):
        return pd.DataFrame()

    rows = []
    for measure, title in TESTED_MEASURES.items():
        means = (
            _scores_by_choice(tuned, measure).groupby(["dataset", "method"], sort=False).mean().reset_index("method")
        )
        means["group"] = tuned.manifest.facts_table().group.loc[means.index]
        for (group, method), scores in means.groupby(["group", "method"], sort=False):
            row = {"imbalance": group, "measure": title, "method": method}
            row |= {"at_0.7": scores.advised.mean(), "tuned": scores.tuned.mean()}
            rows.append(row | Contrast.of_scores(scores.tuned, scores.advised).columns("gain"))
    return pd.DataFrame(rows)


def _scores_by_choice(results: Results, measure: str) -> pd.DataFrame:
    """Give each outer fold's score at the `advised` C_N, and at the `tuned` one."""
    inner = results.tuning_scores
    inner = inner.assign(fold=inner.fold // results.manifest.settings["tuning_folds"])
    inner_means = inner.pivot_table(measure, _OUTER_FOLD, "setting", sort=False)
    outer = results.scores.pivot_table(measure, _OUTER_FOLD, "setting", sort=False)

    # A tie goes to the C_N that is nearest the advised one.
    nearest_first = sorted(outer, key=lambda setting: abs(float(setting) - float(_ADVISED_COST)))
    chosen = inner_means.loc[outer.index, nearest_first].to_numpy().argmax(axis=1)
    tuned = outer[nearest_first].to_numpy()[range(len(outer)), chosen]
    return pd.DataFrame({"advised": outer[_ADVISED_COST], "tuned": tuned})


def rules_against_calibration(results: Results) -> pd.DataFrame:
    """Compare AdaMEC with the other methods of the first variant that has it, and with those under every reading."""
    with_adamec = [
        variant for variant in results.variants if _CALIBRATED in (variant.manifest.settings["methods"] or [])
    ]
    if not with_adamec:
        return pd.DataFrame()
    settings = with_adamec[0].manifest.settings
    costs = total_costs(with_adamec[0].scores)
    calibrated = costs.pop(_CALIBRATED)

    costs_of_reading = {
        variant_name(reading.manifest.varied): total_costs(reading.scores)
        for reading in results.readings
        if all(reading.manifest.settings[name] == settings[name] for name in _PROTOCOL)
    }
    rows = []
    for method in costs:
        row = {"method": method, **Contrast.of_costs(costs[method], calibrated).columns("over_adamec")}
        contrasts = {
            name: Contrast.of_costs(of_reading[method], calibrated)
            for name, of_reading in costs_of_reading.items()
            if method in of_reading
        }
        ratios = pd.Series({name: contrast.change for name, contrast in contrasts.items()}, dtype=float).dropna()
        if len(ratios) > 1:
            row["cheaper_in_readings"] = f"{(ratios < 1).sum()} of {len(ratios)}"
            row |= {"at_best": ratios.min(), "best_reading": ratios.idxmin()}
        rows.append(row)
    return pd.DataFrame(rows)
