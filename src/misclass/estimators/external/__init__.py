"""Users' own scikit-learn estimators as our models."""
