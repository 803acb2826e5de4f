"""The published methods: those of the two papers, and related ones."""
