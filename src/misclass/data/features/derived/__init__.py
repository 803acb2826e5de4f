"""What the learners read beyond a table's plain features: parts of dates, and target encodings of values and words."""
