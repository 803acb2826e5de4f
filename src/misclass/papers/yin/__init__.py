"""Yin et al.'s study of cost-sensitive boosting: its settings, plan, analysis, claims and report."""
