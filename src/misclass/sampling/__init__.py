"""The first paper's three samplers, on encoded rows."""
