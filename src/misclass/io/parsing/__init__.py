"""Reading numbers, dates and missing values from text."""
