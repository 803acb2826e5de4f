"""From typed columns to the numbers that models learn from."""
