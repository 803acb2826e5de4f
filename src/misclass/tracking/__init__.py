"""MLflow: the store, the runs, the registry, the UI, and the loader of saved models."""
