"""From users' files and frames to typed columns."""
