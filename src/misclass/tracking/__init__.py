"""MLflow: the store, the runs, the registry and serving."""
