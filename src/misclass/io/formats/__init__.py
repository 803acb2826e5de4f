"""Opening each file format as chunks of untyped rows."""
