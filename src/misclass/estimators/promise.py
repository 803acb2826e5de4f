"""What a comparison said of its winner, which is saved with the model for `evaluate` to check."""

from dataclasses import dataclass

from misclass._utils.storable import storable


@storable("promise")
@dataclass
class Promise:
    """Money per row, under the model's own costs, base rates and limits.

    Attributes
    ----------
    cost, low, high : float
        `winner_cost`, and its 95% interval.
    expected_cost : float
        The cost that the winner's own probabilities predicted for the same rows. It is near `cost` if they are right.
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
