"""The paper's conclusions, each turned into checks on our numbers."""

from collections.abc import Callable, Iterator

from misclass.studies.boosting.analysis import ADAC, OPTIMAL, TESTED, Group
from misclass.studies.report import Claim, listed

CSB = ["csb1", "csb2"]
_Findings = Iterator[tuple[list[bool], str]]


def _beats(group: Group, better: list[str], worse: list[str]) -> _Findings:
    for measure, title in TESTED.items():
        total = group.wins(measure).paper.groupby("method").sum()[better + worse]
        yield (
            [total[a] > total[b] for a in better for b in worse],
            f"{title}, wins minus losses: {listed(total, '+d')}.",
        )


def _adac2_best(group: Group) -> _Findings:
    for measure, title in TESTED.items():
        distance = group.distances(measure).distance.drop(OPTIMAL, level="method")
        (method, setting), own = distance.idxmin(), distance["adac2"].idxmin()
        evidence = f"{title}: {method} at {setting} is nearest the optimal point; AdaC2 is nearest at {own}."
        by_set = group.means(measure).loc["adac2"].idxmax()
        evidence += f" On each set it is best at: {listed(by_set, 's')}."
        yield [method == "adac2", 0.6 <= float(own) <= 0.8], evidence


def _hardly_differ(group: Group) -> _Findings:
    for measure, title in TESTED.items():
        duels = group.duels
        share = (duels[(duels.measure == measure) & duels.method.isin(ADAC) & duels.rival.isin(ADAC)].paper != 0).mean()
        best = group.means(measure).mean(axis=1).groupby("method").max()[ADAC]
        evidence = (
            f"{title}: {share:.0%} of their t-tests are significant; each at its best C_N: {listed(best, '.3f')}."
        )
        yield [share < 0.25, best.max() - best.min() < 0.01], evidence


def _insensitive(group: Group) -> _Findings:
    tpr = group.means("tpr").mean(axis=1).groupby("method")
    span = (tpr.max() - tpr.min())[ADAC]
    yield [span["adac1"] < span[other] for other in ADAC[1:]], f"Range of mean TPR over C_N: {listed(span)}."


def claims(groups: dict[str, Group]) -> list[Claim]:
    """Each claim, judged where the run has the six rules and the data that it is about."""

    def claim(name: str, text: str, find: Callable[[Group], _Findings]) -> Claim:
        title, group = f"{name.capitalize()} imbalance: {text}", groups.get(name)
        if group is None or not {*ADAC, *CSB, "adacost"} <= set(group.methods) or group.scores.setting.nunique() < 2:
            return Claim(title)
        checks, sentences = zip(*find(group), strict=True)
        return Claim(title, [check for some in checks for check in some], " ".join(sentences))

    both = {
        "the AdaC rules beat CSB": lambda group: _beats(group, ADAC, CSB),
        "CSB beats AdaCost": lambda group: _beats(group, CSB, ["adacost"]),
        "AdaC1 is the least sensitive to the costs": _insensitive,
    }
    return [
        *(claim("severe", text, find) for text, find in both.items()),
        claim("severe", "AdaC2 near C_N = 0.7 (0.6 to 0.8) is best", _adac2_best),
        *(claim("low", text, find) for text, find in both.items()),
        claim("low", "the AdaC rules hardly differ (under 25% of tests, and 0.01 at their best)", _hardly_differ),
    ]
