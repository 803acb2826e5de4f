"""From a table of any length to the rows that a model is judged on, a batch at a time."""
