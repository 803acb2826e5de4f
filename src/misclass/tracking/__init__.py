"""MLflow: the store, the runs, the registry, the UI, and the loader of saved models."""

import sys

MLFLOW_PORT = 5050 if sys.platform == "darwin" else 5000  # of its UI; macOS keeps 5000 for AirPlay
