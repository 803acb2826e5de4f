"""The kinds of column. Each turns one column of a table into a block of features."""
