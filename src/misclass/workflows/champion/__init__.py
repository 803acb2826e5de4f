"""Deciding whether a new winner replaces the model in use."""
