"""The paper's conclusions, each turned into checks on our numbers."""

from collections.abc import Callable
from itertools import product

from misclass.studies.boosting.analysis import ADAC, OPTIMAL, TESTED_MEASURES, Group
from misclass.studies.claims import Claim, Finding, listed

CSB = ["csb1", "csb2"]
_PAPER_METHODS = {*ADAC, *CSB, "adacost"}

# "Near 0.7".
_LOWEST_BEST_COST = 0.6
_HIGHEST_BEST_COST = 0.8
# "Hardly differ": the share of t-tests that are significant, and the gap between the rules at their best.
_FEW_TESTS = 0.25
_SMALL_GAP = 0.01


def judge_claims(groups: dict[str, Group]) -> list[Claim]:
    """Judge each claim, where its group was run with the paper's six rules and at least two values of C_N."""

    def claim(group_name: str, text: str, check: Callable[[Group], Finding]) -> Claim:
        title = f"{group_name.capitalize()} imbalance: {text}"
        if group_name in groups and _is_testable(groups[group_name]):
            return Claim(title, check(groups[group_name]))
        return Claim(title, Finding.untested())

    return [
        claim("severe", "the AdaC rules beat CSB", _adac_beats_csb),
        claim("severe", "CSB beats AdaCost", _csb_beats_adacost),
        claim("severe", "AdaC1 is the least sensitive to the costs", _adac1_is_least_sensitive),
        claim("severe", "AdaC2 near C_N = 0.7 (0.6 to 0.8) is best", _adac2_is_best),
        claim("low", "the AdaC rules beat CSB", _adac_beats_csb),
        claim("low", "CSB beats AdaCost", _csb_beats_adacost),
        claim("low", "AdaC1 is the least sensitive to the costs", _adac1_is_least_sensitive),
        claim("low", "the AdaC rules hardly differ (under 25% of tests, and 0.01 at their best)", _adac_hardly_differ),
    ]


def _is_testable(group: Group) -> bool:
    return _PAPER_METHODS.issubset(group.methods) and group.scores.setting.nunique() > 1


def _adac_beats_csb(group: Group) -> Finding:
    return _beats(group, better=ADAC, worse=CSB)


def _csb_beats_adacost(group: Group) -> Finding:
    return _beats(group, better=CSB, worse=["adacost"])


def _beats(group: Group, better: list[str], worse: list[str]) -> Finding:
    """Check that each of the better rules has more wins minus losses than each of the worse, by both measures."""
    findings = []
    for measure, title in TESTED_MEASURES.items():
        wins = group.wins(measure).paper.groupby("method").sum()[better + worse]
        checks = [wins[winner] > wins[loser] for winner, loser in product(better, worse)]
        findings.append(Finding(checks, f"{title}, wins minus losses: {listed(wins, '+d')}."))
    return Finding.joined(findings)


def _adac1_is_least_sensitive(group: Group) -> Finding:
    tpr_of_method = group.overall_means("tpr").groupby("method")
    tpr_range = (tpr_of_method.max() - tpr_of_method.min())[ADAC]
    checks = [tpr_range["adac1"] < tpr_range["adac2"], tpr_range["adac1"] < tpr_range["adac3"]]
    return Finding(checks, f"Range of mean TPR over C_N: {listed(tpr_range)}.")


def _adac2_is_best(group: Group) -> Finding:
    findings = []
    for measure, title in TESTED_MEASURES.items():
        distances = group.distances(measure).distance.drop(OPTIMAL)
        best_method, its_cost = distances.idxmin()
        best_adac2_cost = distances["adac2"].idxmin()
        best_adac2_cost_of_set = group.means(measure).loc["adac2"].idxmax()

        checks = [best_method == "adac2", _LOWEST_BEST_COST <= float(best_adac2_cost) <= _HIGHEST_BEST_COST]
        evidence = (
            f"{title}: {best_method} at {its_cost} is nearest the optimal point; AdaC2 is nearest at "
            f"{best_adac2_cost}. On each set it is best at: {listed(best_adac2_cost_of_set, 's')}."
        )
        findings.append(Finding(checks, evidence))
    return Finding.joined(findings)


def _adac_hardly_differ(group: Group) -> Finding:
    adac_duels = group.duels[group.duels.method.isin(ADAC) & group.duels.rival.isin(ADAC)]

    findings = []
    for measure, title in TESTED_MEASURES.items():
        outcomes = adac_duels.paper[adac_duels.measure == measure]
        significant_share = (outcomes != 0).mean()
        best_scores = group.overall_means(measure).groupby("method").max()[ADAC]

        checks = [significant_share < _FEW_TESTS, best_scores.max() - best_scores.min() < _SMALL_GAP]
        evidence = (
            f"{title}: {significant_share:.0%} of their t-tests are significant; each at its best C_N: "
            f"{listed(best_scores, '.3f')}."
        )
        findings.append(Finding(checks, evidence))
    return Finding.joined(findings)
