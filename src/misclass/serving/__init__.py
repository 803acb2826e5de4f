"""Using a saved model on a file or over HTTP."""
