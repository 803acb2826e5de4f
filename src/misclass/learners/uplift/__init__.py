"""Learning from a log of decisions what each action does to each row."""
