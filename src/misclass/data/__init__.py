"""A user's table as a `Dataset`, the checks on it, and the features that models learn from."""
