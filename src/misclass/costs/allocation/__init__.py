"""Giving each row an action when some actions are limited: a whole batch at once, or row by row at a price."""

from misclass.costs.allocation.batch import allocate
from misclass.costs.allocation.constraints import Constraint, InfeasibleError, at_prices, cheapest
from misclass.costs.allocation.prices import find_prices

__all__ = ["Constraint", "InfeasibleError", "allocate", "at_prices", "cheapest", "find_prices"]
