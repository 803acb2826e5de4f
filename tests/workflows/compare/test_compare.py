import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from misclass import MinimumRiskClassifier, MisclassWarning, compare, load, make_classifier
from misclass.data.dataset import Dataset
from tests.helpers import COSTS, payments, refusal, snapshot, succeeds, three_classes, write_problem

COMMAND = [
    "compare",
    "table.csv",
    "--target",
    "label",
    "--costs",
    "costs.csv",
    "--jobs",
    1,
    "--no-track",
    "--out",
    "out",
]
FAST = [*COMMAND, "--methods", "min-risk-logistic,threshold-moving", "--repeats", 1, "--folds", 3]
X, y = payments()
OLD_BOARD = "method,cost,ci_low,ci_high,savings"


class Column(ClassifierMixin, BaseEstimator):
    """Answers what a column says."""

    def __init__(self, name):
        self.name = name

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return X[self.name].to_numpy()


def summary():
    return json.loads(Path("out/summary.json").read_text())


def test_the_command_writes_the_board_the_summary_and_a_working_model():
    write_problem()
    done, board = (
        succeeds(*COMMAND, "--effort", "low", "--repeats", 1, "--folds", 3),
        pd.read_csv("out/leaderboard.csv"),
    )
    assert list(board) == ["method", "cost", "ci_low", "ci_high", "savings", "savings_vs_blind", "p_value"]
    assert {"auto", "constant", "cost-blind", "scorecard"} < set(board.method)
    cost = board.set_index("method").cost
    assert cost.is_monotonic_increasing
    assert cost["constant"] == pytest.approx((y == "legit").mean())
    np.testing.assert_allclose(board.savings_vs_blind, cost["cost-blind"] - board.cost, atol=1e-12)
    assert (board.p_value[0], summary()["winner"]) == (1, board.method[0])
    assert summary()["tied_with_winner"] == list(board.method[1:][board.p_value[1:] >= 0.05])
    assert (summary()["rows"], summary()["classes"]) == (200, y.value_counts().to_dict())
    assert [summary()["columns"][name] for name in ("risk", "abroad", "day")] == ["numeric", "categorical", "date"]
    assert "The dearest mistake is answering 'legit' when the truth is 'fraud'" in done.err
    assert (load("out/model").predict(X)[y == "fraud"] == "fraud").mean() > 0.8


def test_a_messy_file_gives_the_board_of_the_clean_one():
    write_problem()
    succeeds(*FAST)
    clean = Path("out/leaderboard.csv").read_text()
    table = X.assign(Label=y, day=X.day.dt.strftime("%d.%m.%Y"), amount=X.amount.map("{} €".format))
    text = "Export\n\n" + table.to_csv(sep=";", decimal=",", na_rep="n/a", index=False) + "1;2;3;web;True;gold;;?\n"
    Path("table.csv").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    Path("costs.csv").write_text("predicted;actual;cost\nLEGIT;Fraud;5,0\nFraud;Legit;1\n")
    assert "have no 'Label': 1" in succeeds(*FAST).err
    assert Path("out/leaderboard.csv").read_text() == clean


def test_a_steady_difference_is_a_clear_win_in_table_and_prose():
    labels = np.tile(["legit", "fraud"], 50)
    other = np.where(labels == "legit", "fraud", "legit")
    table = pd.DataFrame({"A": labels, "B": other, "A again": labels})
    costs = {"legit": {"legit": 1, "fraud": 2}, "fraud": {"legit": 2, "fraud": 1}}
    with pytest.warns(MisclassWarning, match="gives the label away"):
        result = compare(table.assign(z=0), labels, costs, methods={"B": Column("B"), "A": Column("A")}, jobs=1)
    board = result.leaderboard.set_index("method")
    assert list(board.cost.items()) == [("cost-blind", 1), ("A", 1), ("constant", 1.5), ("B", 2)]
    assert list(board.p_value) == pytest.approx([1, 1, 0, 0], abs=1e-6)
    assert "No clear winner: cost-blind costs least, but these data cannot tell it from A." in repr(result)
    assert result.winner_cost == 1


def test_when_all_tie_the_simplest_wins_and_nothing_is_nan():
    result = compare(
        X, y, {"legit": {"fraud": 0}, "fraud": {"legit": 0}}, methods="min-risk-logistic", folds=2, jobs=1, out="out"
    )
    assert (result.winner, result.tied_with_winner) == ("constant", ["cost-blind", "min-risk-logistic"])
    assert result.leaderboard.notna().all(axis=None)


def test_methods_that_fail_or_do_not_apply_are_listed_with_the_reason():
    costs = {"a": {"b": 0, "c": 0}, "b": {"a": 1, "c": 1}, "c": {"a": 1, "b": 1}}
    methods = {"adac2": None, "smote": None, "broken": Column("absent"), "mine": GaussianNB()}
    result = compare(*three_classes(), costs, methods=methods, folds=2, repeats=1, jobs=1)
    assert set(result.leaderboard.method) == {"constant", "cost-blind", "mine"}
    reasons = result.summary["skipped"]
    assert "two classes" in reasons["adac2"]
    assert "positive cost" in reasons["smote"]
    assert "KeyError" in reasons["broken"]


def test_per_row_costs_follow_their_rows_through_the_folds():
    table = X.assign(says=np.where(X.risk > 0.5, "fraud", "legit"))
    costs = {"legit": {"fraud": 100, "legit": -3}, "fraud": {"legit": "0.75 * amount", "fraud": 100}}
    methods = {"rule": Column("says"), "threshold-moving": None, "min-risk-logistic": None}
    result = compare(table, y, costs, methods=methods, drop="amount", folds=3, jobs=1)
    paid = np.where(table.says == "fraud", 100, np.where(y == "fraud", 0.75 * X.amount, -3))
    assert result.leaderboard.set_index("method").cost["rule"] == pytest.approx(paid.mean())
    assert result.summary["remarks"] == {"threshold-moving": "trained on class means of the costs"}
    assert result.evidence.confusion.money.sum() == pytest.approx(result.winner_cost * len(y))
    at_stated_costs = result.evidence.sweep.loc[1.0]
    assert list(at_stated_costs) == pytest.approx(
        list(result.leaderboard.set_index("method").cost[at_stated_costs.index])
    )
    dearer = np.where((table.says == "legit") & (y == "fraud"), 100 + 4 * (paid - 100), paid)
    assert result.evidence.sweep["rule"][4.0] == pytest.approx(dearer.mean())


@pytest.mark.parametrize("folds", [2, 3])
def test_the_winners_cost_is_not_flattered_by_the_choice(folds):
    """Twenty coin-tossers, each of which costs 1/2: the best of them only looks cheaper."""
    flattered, honest = [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        tosses = pd.DataFrame(rng.integers(2, size=(100, 20))).add_prefix("c")
        methods = {name: Column(name) for name in tosses}
        result = compare(tosses, np.arange(100) % 2, methods=methods, folds=folds, repeats=1, jobs=1)
        flattered.append(result.leaderboard.cost[0])
        honest.append(result.winner_cost)
    assert np.mean(flattered) < 0.43
    assert 0.45 < np.mean(honest) < 0.55


def test_groups_stop_a_model_from_remembering_its_customers():
    rng, customer = np.random.default_rng(0), np.repeat(np.arange(60), 6)
    table, labels = pd.DataFrame(rng.normal(size=(60, 3))[customer]), rng.integers(2, size=60)[customer]
    loose, grouped = (compare(table, labels, methods="bp", groups=g, repeats=1, jobs=1) for g in (None, customer))
    assert loose.winner_cost < 0.1
    assert grouped.winner_cost > 0.3


@pytest.mark.parametrize("role", ["groups", "time"])
def test_groups_and_time_reach_every_model_of_a_comparison(role, monkeypatch):
    trainings = []
    learn = MinimumRiskClassifier._learn

    def spy(model, problem):
        trainings.append(problem.rows)
        return learn(model, problem)

    monkeypatch.setattr(MinimumRiskClassifier, "_learn", spy)
    customer = np.arange(200) // 4
    methods = {"min-risk-logistic": None, "piped": make_pipeline(MinimumRiskClassifier("logistic"))}
    table = pd.DataFrame({"customer": customer, "risk": X.risk + 2 * (y == "fraud")})
    result = compare(table, y, COSTS, methods=methods, folds=3, repeats=1, jobs=1, **{role: customer})
    assert result.summary["skipped"] == {}
    for rows in trainings:
        assert list(pd.factorize(getattr(rows, role))[0]) == list(pd.factorize(rows.x[:, 0])[0])
    assert len(trainings) >= 6


def test_stored_results_are_not_reused_for_other_groups():
    X_with_groups = X.assign(customer=np.arange(200) // 4)
    data = [Dataset("table", X_with_groups, y.to_numpy(), groups=groups) for groups in (None, np.arange(200) // 4)]
    assert data[0].key != data[1].key


def test_the_group_and_time_columns_are_not_learned_from():
    write_problem()
    succeeds(*FAST, "--time", "DAY", "--drop", "tier")
    assert [name for name, kind in summary()["columns"].items() if kind == "dropped"] == ["tier", "day"]
    succeeds(*FAST, "--group", "amount")
    assert summary()["columns"]["amount"] == "dropped"


def test_the_report_shows_hostile_names_as_text(page):
    names = {"fraud": "<script>document.title='x'</script>", "legit": "=1+1 $a_$"}
    X.assign(label=y.map(names), **{"<b>id": [f"r{i}" for i in range(200)]}).to_csv("table.csv", index=False)
    Path("costs.json").write_text(
        json.dumps({names[a]: {names[p]: c for p, c in row.items()} for a, row in COSTS.items()})
    )
    succeeds(*FAST, "--costs", "costs.json")
    page.goto(Path("out/report.html").absolute().as_uri())
    text = page.inner_text("main")
    assert page.locator("script").count() == 0
    assert names["fraud"] in text
    assert "Column '<b>id' looks like an identifier" in text
    actions, leaderboard = page.locator("tbody").all()[:2]
    assert actions.locator("td").first.inner_text() == names["fraud"]
    assert leaderboard.locator("td").first.inner_text() == summary()["winner"]
    assert page.eval_on_selector_all("img", "images => images.filter(image => image.naturalWidth).length") == 4
    assert "\n'=1+1" in succeeds("predict", "out", "table.csv").out
    assert "\n=1+1" in succeeds("predict", "out", "table.csv", "--raw").out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "lable"], "did you mean 'label'"),
        (["--target", "risk"], "classes that the costs lack"),
        (["--drop", "nothing"], "no column 'nothing'"),
        (["--methods", "autp"], "did you mean 'auto'"),
        (["--folds", 1], "folds is 1"),
        (["--time", "channel"], "must hold dates or numbers"),
        (["--time", "age"], "is missing in"),
        (["--group", "tier"], "2 groups, too few"),
        (["--costs", "absent.csv"], "absent.csv"),
        (["--register", "best"], "needs MLflow"),
    ],
)
def test_bad_input_is_named_and_an_existing_out_stays_whole(options, message):
    write_problem()
    Path("out").mkdir()
    Path("out/leaderboard.csv").write_text(OLD_BOARD)
    assert message in refusal(*FAST, *options)
    assert snapshot("out") == {Path("leaderboard.csv"): OLD_BOARD.encode()}


def test_a_command_killed_while_it_publishes_is_completed_by_the_next(monkeypatch):
    from misclass._utils import files

    write_problem()
    succeeds(*FAST)
    old = Path("out/leaderboard.csv").read_text()
    with monkeypatch.context() as patch:
        patch.setattr(files, "_finish_publishing", lambda _: None)
        succeeds(*FAST, "--methods", "bp")
    assert Path("out/leaderboard.csv").read_text() == old
    with files.lock_folder(Path("out")):
        assert "bp" in set(pd.read_csv("out/leaderboard.csv").method)


def test_the_costs_reach_an_estimator_inside_a_pipeline():
    mine = make_classifier("threshold-moving")
    methods = {"bare": mine, "piped": make_pipeline(mine)}
    board = compare(X, y, COSTS, methods=methods, folds=2, repeats=1, jobs=1).leaderboard
    assert board.cost[board.method == "bare"].item() == board.cost[board.method == "piped"].item()
