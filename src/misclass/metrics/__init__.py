"""Scores, cost curves and the Q statistic: pure functions of arrays."""
