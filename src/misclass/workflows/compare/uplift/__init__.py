"""A comparison in which the action changes the outcome. Only what differs from any other comparison is here."""
