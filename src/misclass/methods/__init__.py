"""The estimators, their registry, and saving and loading."""
