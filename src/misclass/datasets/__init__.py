"""The public data sets: `catalogue` describes each, `downloads` gets its files, and `recipes` makes its table."""
