"""Signs in a table that its figures may mislead."""
