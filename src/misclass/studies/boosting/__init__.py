"""Yin et al.'s tables, figures and claims."""
