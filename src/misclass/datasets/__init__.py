"""The public data sets: `catalogue` describes each, `fetching` finds its files, and `loading` makes a table of them."""
