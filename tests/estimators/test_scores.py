import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from misclass import ScoresClassifier, load, save

RNG = np.random.default_rng(0)
LOG_ODDS = RNG.normal(-2, 1.5, 6000)
LABELS = np.where(RNG.random(6000) < expit(LOG_ODDS), "bad", "good")


@pytest.mark.parametrize(
    ("scores", "positive"),
    [(expit(3 * LOG_ODDS + 4), "bad"), (600 - 40 * LOG_ODDS, "good"), (np.exp(LOG_ODDS) * 1000, "bad")],
    ids=["overconfident", "points", "long-tailed"],
)
def test_scores_on_any_scale_become_the_true_probabilities_in_the_same_order(scores, positive):
    table = pd.DataFrame({"other": LABELS, "score": scores})
    model = ScoresClassifier("score", positive, random_state=0).fit(table, LABELS)
    save(model, "model")
    probability_bad = load("model").predict_proba(table[["score"]])[:, 0]
    assert np.abs(probability_bad - expit(LOG_ODDS)).mean() < 0.02
    assert (np.diff(probability_bad[LOG_ODDS.argsort()]) >= 0).all()


def test_a_row_without_a_score_gets_the_class_shares():
    table = pd.DataFrame({"score": np.where(np.arange(6000) % 9, LOG_ODDS, np.nan)})
    model = ScoresClassifier(random_state=0).fit(table, LABELS)
    assert model.predict_proba(table.head(1))[0, 0] == pytest.approx(np.mean(LABELS == "bad"))
