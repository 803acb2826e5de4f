import numpy as np
import pandas as pd
import pytest

from misclass import AdaMECClassifier, CostBoostClassifier, MisclassError, load, save
from misclass.engines.boosting.c45.learner import C45Learner
from misclass.engines.boosting.c45.pruning import estimate_errors
from misclass.engines.boosting.votes import predict_votes
from tests.engines.boosting.helpers import noisy_problem
from tests.engines.boosting.plain_c45 import PlainC45
from tests.helpers import rows_of

N_ROWS = 200

# Quinlan's example: on which days is there play?
WEATHER = pd.DataFrame(
    [
        ("sunny", 85, 85, False, 0),
        ("sunny", 80, 90, True, 0),
        ("overcast", 83, 86, False, 1),
        ("rainy", 70, 96, False, 1),
        ("rainy", 68, 80, False, 1),
        ("rainy", 65, 70, True, 0),
        ("overcast", 64, 65, True, 1),
        ("sunny", 72, 95, False, 0),
        ("sunny", 69, 70, False, 1),
        ("rainy", 75, 80, False, 1),
        ("sunny", 75, 70, True, 1),
        ("overcast", 72, 90, True, 1),
        ("overcast", 81, 75, False, 1),
        ("rainy", 71, 91, True, 0),
    ],
    columns=["outlook", "temperature", "humidity", "windy", "play"],
)


def one_tree(X, y):
    return CostBoostClassifier("adaboost", tree="c45", n_estimators=1, resample=False).fit(X, y)


def test_the_weather_data_give_quinlans_tree():
    model = one_tree(WEATHER.drop(columns="play"), WEATHER.play)

    values = [["sunny", "overcast", "rainy"], [60, 72, 90], [60, 75, 85, 99], [False, True]]
    days = pd.MultiIndex.from_product(values, names=WEATHER.columns[:-1]).to_frame(index=False)
    sunny_and_dry = (days.outlook == "sunny") & (days.humidity <= 75)
    rainy_and_calm = (days.outlook == "rainy") & ~days.windy
    assert list(model.predict(days)) == list((days.outlook == "overcast") | sunny_and_dry | rainy_and_calm)


@pytest.mark.parametrize(
    ("n_cases", "n_errors", "rate"), [(6, 0, 0.206), (9, 0, 0.143), (1, 0, 0.750), (16, 1, 0.155), (0, 0, 0)]
)
def test_the_pessimistic_error_rates_are_those_of_quinlans_example(n_cases, n_errors, rate):
    # C4.5 has 0.157 for one error, because it takes the normal quantile from a coarse table.
    assert estimate_errors(float(n_cases), float(n_errors)) == pytest.approx(n_cases * rate, abs=0.001 * n_cases)


@pytest.mark.parametrize(("n_dissenters", "answer"), [(1, "democrat"), (2, "republican")])
def test_a_branch_is_pruned_unless_it_lowers_the_estimated_errors(n_dissenters, answer):
    # With one dissenter the three leaves are estimated at 3.27 errors and a single leaf at 2.5; with two, 3.52 and 3.6.
    X = pd.DataFrame({"vote": ["n"] * 6 + ["y"] * 9 + ["u"] * n_dissenters})
    model = one_tree(X, ["democrat"] * 15 + ["republican"] * n_dissenters)
    assert model.predict(X)[-1] == answer


def noisy_table(rng):
    """Columns of every kind. Each whole number in a column's range occurs, so that values and bins agree."""
    X = pd.DataFrame({name: rng.permutation(N_ROWS) % size for name, size in {"few": 4, "more": 9, "many": 40}.items()})
    X["gaps"] = rng.permutation(np.where(np.arange(N_ROWS) < 170, np.arange(N_ROWS) % 12, np.nan))
    X["kind"] = rng.choice(["p", "q", "r", "s", None], N_ROWS, p=[0.4, 0.3, 0.15, 0.05, 0.1])
    X["flag"] = rng.choice(["on", "off"], N_ROWS)
    X["name"] = [f"n{number % 70}" for number in rng.permutation(N_ROWS)]

    signal = (X.kind.isin(["p", "s"]) ^ (X.many > 12)) + 0.7 * (X.gaps > 5) + 0.5 * (X.few == 1) - X.more / 10
    y = (signal + rng.normal(size=N_ROWS) / 3 > 0.5).to_numpy(np.uint8)
    return X.drop(columns="name") if rng.random() < 0.7 else X, y


@pytest.mark.parametrize(("counted", "max_depth"), [(True, None), (False, None), (True, 3)])
def test_the_tree_equals_a_plain_one_written_from_the_formulas(counted, max_depth):
    n_raised = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X, y = noisy_table(rng)
        rows = rows_of(X, y)
        weights = rng.dirichlet(np.full(N_ROWS, 2))
        cases = rng.multinomial(N_ROWS, weights).astype(float) if counted else weights * N_ROWS

        learner = C45Learner(rows, y, max_depth, min_leaf=2, counted=counted)
        learner(np.ones(N_ROWS) if counted else np.full(N_ROWS, 1 / N_ROWS))  # leaves nothing behind for the next
        tree, training_votes = learner(cases if counted else weights)

        plain = PlainC45(rows.x, y, np.maximum(rows.levels - 1, 0), max_depth)
        assert list(training_votes) == list(plain.votes(cases))
        assert list(predict_votes(tree, learner.inputs.of(rows.x))) == list(training_votes)
        n_raised += plain.n_raised
    assert n_raised > 0 or max_depth


def test_equal_weights_are_each_row_once():
    X, y = noisy_table(np.random.default_rng(0))
    by_counts, _ = C45Learner(rows_of(X, y), y, None, min_leaf=2, counted=True)(np.ones(N_ROWS))
    by_weights, _ = C45Learner(rows_of(X, y), y, None, min_leaf=2, counted=False)(np.full(N_ROWS, 1 / N_ROWS))
    assert np.array_equal(by_counts, by_weights)


@pytest.mark.parametrize("estimator", [CostBoostClassifier, AdaMECClassifier])
def test_both_boosters_take_the_tree_and_save_it(estimator):
    x, y = noisy_problem()
    model = estimator(tree="c45", n_estimators=5, random_state=0).fit(x, y)
    on_entropy_trees = estimator(n_estimators=5, random_state=0).fit(x, y)
    save(model, "model")

    assert model.score(x, y) > 0.85
    assert not np.array_equal(model.predict_proba(x), on_entropy_trees.predict_proba(x))
    assert np.array_equal(load("model").predict_proba(x), model.predict_proba(x))


def test_an_unknown_tree_is_refused():
    with pytest.raises(MisclassError, match="c45"):
        CostBoostClassifier(tree="c4.5").fit(*noisy_problem())
