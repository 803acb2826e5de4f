"""From typed columns to the rows of numbers that models learn from, and their folds."""
