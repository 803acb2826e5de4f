"""How the groups of some columns are treated, for `compare` and `evaluate`. It reports, and adjusts nothing."""
