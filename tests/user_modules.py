"""A user's own modules in the working folder, for the tests that need some."""

import sys
from pathlib import Path

# A model that reads the raw table by column name.
MYLAB = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class MyModel(ClassifierMixin, BaseEstimator):
    def __init__(self, threshold=0.0, costs=None):
        self.threshold = threshold
        self.costs = costs

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        risk = X["risk"] + 0.5 * (X["channel"] == "web") + X["day"].dt.month / 100
        return np.where(risk > self.threshold + 0.5, "fraud", "legit")
"""


def write_module(path, source):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(source)


def forget_user_modules():
    """Make this process as a new one would be: without the modules of the working folder."""
    folder = str(Path.cwd())
    for name, module in list(sys.modules.items()):
        spec = getattr(module, "__dict__", {}).get("__spec__")
        locations = [spec.origin, *(spec.submodule_search_locations or [])] if spec and "." not in name else []
        if any(str(location).startswith(folder) for location in locations):
            for loaded in [loaded for loaded in sys.modules if f"{loaded}.".startswith(f"{name}.")]:
                del sys.modules[loaded]
    sys.path[:] = [entry for entry in sys.path if entry != folder]
