"""Curves, intervals, tests and ranks: pure functions of arrays and frames."""
