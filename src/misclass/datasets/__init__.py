"""The catalogue of public data."""
