"""Judging a model that is in use."""
