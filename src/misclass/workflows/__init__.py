"""The steps that the command line, the flows and `misclass.compare` call."""
