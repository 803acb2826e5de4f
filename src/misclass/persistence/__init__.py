"""Saving and loading models. Only this package knows of older formats."""
