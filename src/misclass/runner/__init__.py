"""Running units of work on processes or a cluster, and keeping their results."""
