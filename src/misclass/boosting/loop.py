"""The one boosting loop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from misclass.arrays import Array

Learner = Callable[[Array], tuple[Any, Array]]  # from row weights or counts to a model and its votes on all rows
STOPS = {
    "completed": "All rounds were run.",
    "faultless": "A round made no mistake on the training rows, so there was nothing left to correct.",
    "no-edge": "A round had r <= 0 and was discarded.",
    "no-edge-first": "The first round had r <= 0, so its model is used alone.",
}


@dataclass
class Ensemble:
    """The kept rounds, and a key of `STOPS`."""

    members: list[Any]
    alphas: Array
    stop: str


def boost(
    learner: Learner, y: Array, weight: Array, terms: Array, rounds: int, rng: np.random.Generator | None
) -> Ensemble:
    """Boost by resampling with `rng`, or without it by passing the weights."""
    from misclass.boosting.rounds import draw, reweigh

    weights, stop = weight / weight.sum(), "completed"
    members: list[Any] = []
    alphas = []
    for _ in range(rounds):
        member, votes = learner(draw(weights, rng) if rng else weights)
        alpha, faultless = reweigh(weights, y, votes, terms)
        if not alpha and not members:
            return Ensemble([member], np.ones(1), "no-edge-first")
        if alpha:
            members.append(member)
            alphas.append(alpha)
        if faultless or not alpha:
            stop = "faultless" if alpha else "no-edge"
            break
    return Ensemble(members, np.array(alphas), stop)
