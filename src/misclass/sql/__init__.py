"""A scorecard and its policy as one SQL query. Every name and value of the user's is quoted by `dialects`."""
