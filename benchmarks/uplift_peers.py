"""EconML's learners on logs of decisions. This runs in their own environment, and so imports nothing of ours.

    python benchmarks/uplift_peers.py FOLDER...

Each folder holds `log.npz`. It gains `econml.npz`: each learner's effects on the new rows, and its CPU time.
"""

import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

LEARNERS = ["causal forest", "S-learner", "X-learner", "DR-learner"]
# Regularised, since with their defaults the peers would mostly fit noise.
_BOOSTING = {"learning_rate": 0.05, "num_leaves": 15, "min_child_samples": 50, "n_jobs": 1, "verbosity": -1}
_FOREST_LEAF = 50


def _make_learners() -> dict[str, Any]:
    from econml.dml import CausalForestDML
    from econml.dr import LinearDRLearner
    from econml.metalearners import SLearner, XLearner
    from lightgbm import LGBMClassifier, LGBMRegressor

    outcome, action = LGBMRegressor(**_BOOSTING), LGBMClassifier(**_BOOSTING | {"num_leaves": 4})
    effect = LGBMRegressor(**_BOOSTING | {"num_leaves": 4})
    learners = [
        CausalForestDML(
            model_y=outcome,
            model_t=action,
            discrete_treatment=True,
            min_samples_leaf=_FOREST_LEAF,
            n_jobs=1,
            random_state=0,
        ),
        SLearner(overall_model=outcome),
        XLearner(models=outcome, cate_models=effect, propensity_model=action),
        LinearDRLearner(model_regression=outcome, model_propensity=action, min_propensity=0.02, random_state=0),
    ]
    return dict(zip(LEARNERS, learners, strict=True))


def main(*folders: str) -> None:
    """Fit each learner on each folder's log."""
    warnings.simplefilter("ignore")
    for folder in map(Path, folders):
        log, results = np.load(folder / "log.npz"), {}
        for name, learner in _make_learners().items():
            start = time.process_time()
            learner.fit(log["outcome"].astype(float), log["taken"], X=log["x"])
            effects = learner.const_marginal_effect(log["new"]).reshape(len(log["new"]), -1)
            results |= {name: np.pad(effects, ((0, 0), (1, 0))), f"{name} seconds": time.process_time() - start}
        np.savez(folder / "econml.npz", **results)


if __name__ == "__main__":
    main(*sys.argv[1:])
