"""What each action costs, and the policy that chooses among them."""
