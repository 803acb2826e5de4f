"""Finding the cheapest method for a user's table, with the evidence."""
