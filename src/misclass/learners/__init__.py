"""Probability models that are stored as plain arrays, and their blending."""
