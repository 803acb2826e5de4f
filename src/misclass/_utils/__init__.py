"""Small helpers that know nothing of costs or models."""
