"""AutoGluon and CatBoost on raw tables. This runs in their own environment, and so imports nothing of ours.

    python benchmarks/cost_raw_peers.py PEER FOLDER...

Each folder holds `train.parquet`, with the class in the column `target`, and `test.parquet`. It gains `PEER.npz`.
"""

import importlib
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

TARGET = "target"


def _autogluon(train: pd.DataFrame, test: pd.DataFrame, **options: object) -> np.ndarray:
    """Use the default preset, but tuned to the log score, since minimum risk lives on probabilities."""
    from autogluon.tabular import TabularPredictor

    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor(TARGET, eval_metric="log_loss", path=folder, verbosity=0)
        predictor.fit(train, num_cpus=1, num_gpus=0, **options)
        if len(failures := predictor.model_failures()):
            raise RuntimeError(f"AutoGluon is not whole without these models:\n{failures}")
        return predictor.predict_proba(test).sort_index(axis=1).to_numpy()


def _catboost(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    """Use the defaults, with every column of text as a category."""
    from catboost import CatBoostClassifier

    X = train.drop(columns=TARGET)
    categories = X.select_dtypes(exclude=["number", "bool", "datetime"]).columns.tolist()
    dates = X.select_dtypes("datetime").columns.tolist()

    def readable(frame: pd.DataFrame) -> pd.DataFrame:
        days = {name: (frame[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in dates}
        return frame.astype(dict.fromkeys(categories, str)).assign(**days)

    model = CatBoostClassifier(cat_features=categories, thread_count=1, verbose=False, allow_writing_files=False)
    return model.fit(readable(X), train[TARGET]).predict_proba(readable(test))


PEERS = {
    "autogluon": _autogluon,
    "autogluon-bagged": partial(
        _autogluon, num_bag_folds=5, ag_args_ensemble={"fold_fitting_strategy": "sequential_local"}
    ),
    "catboost": _catboost,
}
_LAZY_IMPORTS = ["autogluon.tabular", "catboost", "fastai.tabular.all", "lightgbm", "xgboost"]


def main(peer: str, *folders: str) -> None:
    """Store a peer's probabilities in each folder, with the CPU time of fitting and predicting."""
    for module in _LAZY_IMPORTS:
        importlib.import_module(module)  # so that no import is timed

    for folder in map(Path, folders):
        train = pd.read_parquet(folder / "train.parquet")
        test = pd.read_parquet(folder / "test.parquet")
        start = time.process_time()
        probabilities = PEERS[peer](train, test)
        seconds = time.process_time() - start
        np.savez(folder / f"{peer}.npz", probabilities=probabilities, seconds=seconds)
        print(f"{folder.name}, {peer}: {seconds:.0f} s", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
