"""Small neural networks, trained many at a time."""
