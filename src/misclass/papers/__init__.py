"""The two papers' studies, and what they share."""
