"""Tests, ranks and scaling: pure functions of arrays and frames."""
