"""What the learners read beyond a table's plain features: the parts of dates, and scores of values and words."""
