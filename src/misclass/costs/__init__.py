"""What each answer costs."""
