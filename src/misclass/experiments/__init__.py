"""Plan, run, store and resume."""
