"""Giving each row an action when some actions are limited: a whole batch at once, or row by row at a price."""

from misclass.decision.allocation.batch import allocate
from misclass.decision.allocation.constraints import Constraint, InfeasibleError, choose_at_prices, choose_cheapest
from misclass.decision.allocation.prices import find_prices

__all__ = ["Constraint", "InfeasibleError", "allocate", "choose_at_prices", "choose_cheapest", "find_prices"]
