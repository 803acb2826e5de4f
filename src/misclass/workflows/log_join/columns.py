"""The columns that a joined table has beside the logged rows' own."""

DECIDED_AT = "decided_at"
LOGGED_PROPENSITY = "logged propensity"

# Each holds an action's name.
OWN_ACTION = "logged own action"  # what the model of that time chose by its own costs, limits and base rates
PLANNED_ACTION = "logged planned action"  # what it chose by those of the run, before exploring
LOGGED_ACTION = "logged action"  # what it answered
