"""What each action costs: the cost matrix, its files and its formulas."""
