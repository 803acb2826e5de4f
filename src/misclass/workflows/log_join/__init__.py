"""Joining a log of decisions to the outcomes that came later."""
