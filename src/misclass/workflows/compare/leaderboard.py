"""The methods ranked by their cost, and which of them cannot be told from the winner."""

import numpy as np
import pandas as pd

from misclass.stats.significance import LEVEL, holm
from misclass.workflows.compare.plan import CONSTANT, CURRENT
from misclass.workflows.compare.savings import Savings
from misclass.workflows.compare.validation import CrossValidation


def rank_methods(validation: CrossValidation, savings: Savings) -> pd.DataFrame:
    """Give each entry's cost per row with its interval, its savings, and its p-value against the winner."""
    cost = validation.mean_costs
    estimates = [validation.tested.cost(validation.answers(name)) for name in cost.index]
    columns = {
        "cost": cost,
        "ci_low": np.minimum(cost, [estimate.low for estimate in estimates]),
        "ci_high": np.maximum(cost, [estimate.high for estimate in estimates]),
        "savings": cost[CONSTANT] - cost,
        "savings_vs_blind": cost.get("cost-blind", np.nan) - cost,
        "p_value": pd.Series(_p_values(validation, savings)).reindex(cost.index),
    }
    if CURRENT in validation.rivals:
        columns["savings_vs_current"] = cost[CURRENT] - cost
    return pd.DataFrame(columns).rename_axis("method").reset_index()


def _p_values(validation: CrossValidation, savings: Savings) -> dict[str, float]:
    """Test the winner against the other methods with Holm's adjustment, and against the rivals as the advice does."""
    winner = validation.winner
    others = [name for name in validation.results if name not in (winner, CONSTANT)]
    differences = [validation.tested.saving(validation.answers(winner), validation.answers(name)) for name in others]
    p_values = dict(zip(others, holm(np.array([saving.p_value for saving in differences])).tolist(), strict=True))

    p_values |= {rival: saving.p_value for rival, saving in savings.against.items()}
    if savings.against[CONSTANT].value <= 0:  # however surely, that is no evidence that the constant is dearer
        p_values[CONSTANT] = 1.0
    return p_values | {winner: 1.0}


def tied_with_winner(leaderboard: pd.DataFrame, validation: CrossValidation) -> list[str]:
    """List the methods that are not significantly dearer than the winner."""
    close = leaderboard.method[leaderboard.p_value >= LEVEL]
    return [name for name in close if name != validation.winner and validation.may_win(name)]
