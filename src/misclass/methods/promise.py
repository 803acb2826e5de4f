"""What a comparison said of its winner, which is saved with the model so that it can be held to it."""

from dataclasses import dataclass

from misclass.storable import storable


@storable("promise")
@dataclass
class Promise:
    """Money per row, under the model's own costs, base rates and limits.

    Attributes
    ----------
    cost, low, high : float
        `winner_cost`, and its 95% interval.
    expected_cost : float
        What the winner's own probabilities made of the same rows. Where that is far from `cost`, they are no guide.
    actions : dict of str to float
        The share of the rows that got each action.
    currency : str or None
        The unit of the costs, if it was given.
    """

    cost: float
    low: float
    high: float
    expected_cost: float
    actions: dict[str, float]
    currency: str | None = None
