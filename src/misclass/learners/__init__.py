"""Probability models that are stored as plain arrays, their validation and their blend."""
