"""The one boosting loop."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from misclass._utils.arrays import Array
from misclass.engines.boosting.draws import Points, draw
from misclass.engines.boosting.rounds import reweigh
from misclass.engines.boosting.rules import Terms

# From row weights or counts to a model, of whatever kind, and its votes on all rows.
Learner = Callable[[Array], tuple[Any, Array]]

STOPS = {
    "completed": "All rounds were run.",
    "faultless": "A round made no mistake on the training rows, so there was nothing left to correct.",
    "no-edge": "A round had r <= 0 and was discarded.",
    "no-edge-first": "The first round had r <= 0, so its model is used alone.",
}


@dataclass
class Ensemble:
    """The rounds that were kept.

    Attributes
    ----------
    members : list
        Each round's model; there is at least one.
    alphas : ndarray of shape (n_members,)
        Each member's weight in the vote.
    stop : str
        Why boosting ended, as a key of `STOPS`.
    """

    members: list[Any]
    alphas: Array
    stop: str

    def first(self, rounds: int) -> "Ensemble":
        """Give what the same boosting would have made with at most so many rounds, which it must have been allowed."""
        n_members = len(self.members)
        ended_in_time = n_members < rounds or (n_members == rounds and self.stop != "no-edge")
        return self if ended_in_time else Ensemble(self.members[:rounds], self.alphas[:rounds], "completed")


def boost(
    learner: Learner, y: Array, weight: Array, terms: Terms, rounds: int, points: Iterator[Points] | None
) -> Ensemble:
    """Boost a learner on two classes.

    Parameters
    ----------
    learner : callable
        Takes the rows' weights or counts, and returns a model and its votes on all rows.
    y : ndarray of shape (n_rows,)
        1 for a positive row and 0 for a negative one.
    weight : ndarray of shape (n_rows,)
        The rows' weights in the first round.
    terms : Terms
        The rule, from `rules.compute_terms`.
    rounds : int
        The most rounds.
    points : iterator of Points, or None
        With points, each round draws a sample by weight, and the learner gets how often each row was drawn.
        Without them, it gets the weights themselves, which sum to 1.

    Returns
    -------
    Ensemble
        The rounds that were kept, and why there are no more.
    """
    weights = weight / weight.sum()
    members: list[Any] = []
    alphas: list[float] = []

    for _ in range(rounds):
        member, votes = learner(weights if points is None else draw(weights, *next(points)))
        alpha, faultless = reweigh(weights, y, votes, terms)

        if alpha == 0 and not members:
            return Ensemble([member], np.ones(1), "no-edge-first")
        if alpha == 0:
            return Ensemble(members, np.array(alphas), "no-edge")

        members.append(member)
        alphas.append(alpha)
        if faultless:
            return Ensemble(members, np.array(alphas), "faultless")
    return Ensemble(members, np.array(alphas), "completed")
