"""optbinning's scorecard on raw tables. This runs in its own environment, and so imports nothing of ours.

    python benchmarks/scorecard_peer.py FOLDER...

Each folder holds `train.parquet`, with the class in the column `target`, and `test.parquet`. It gains `optbinning.npz`.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression

MOST_COLUMNS = 15
_LEAST_CATEGORY_SHARE = 0.01  # by default it pools no categories, and then learns names and texts by heart


def _readable(frame: pd.DataFrame) -> pd.DataFrame:
    """Give dates as days, and all that is no number as Python's texts."""
    days = {name: (frame[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in frame.select_dtypes("datetime")}
    texts = {
        name: frame[name].astype(str).astype(object) for name in frame.select_dtypes(exclude=["number", "datetime"])
    }
    return frame.assign(**days, **texts)


def _probability(X: pd.DataFrame, is_event: pd.Series, new_rows: pd.DataFrame) -> np.ndarray:
    """Fit a card of the columns with the most information value, in which missing values get their own points."""
    shares = {name: X[name].value_counts(normalize=True) for name in X.select_dtypes(object)}
    categories = [name for name in shares if shares[name].max() > _LEAST_CATEGORY_SHARE]
    names = [name for name in X if (name in categories or name not in shares) and X[name].nunique() > 1]
    binning = BinningProcess(
        names,
        categorical_variables=categories,
        selection_criteria={"iv": {"strategy": "highest", "top": min(MOST_COLUMNS, len(names))}},
        binning_fit_params={name: {"cat_cutoff": _LEAST_CATEGORY_SHARE} for name in categories},
    )
    card = Scorecard(binning, LogisticRegression(max_iter=1000))
    card.fit(X[names], is_event.astype(int), metric_missing="empirical")
    return card.predict_proba(new_rows[names])[:, 1]


def probabilities(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    """Its scorecard takes two classes, so each of more gets a card against the rest."""
    X, y, new_rows = _readable(train.drop(columns="target")), train["target"], _readable(test)
    if y.nunique() == 2:
        second = _probability(X, y == 1, new_rows)
        return np.column_stack([1 - second, second])
    each = np.column_stack([_probability(X, y == label, new_rows) for label in range(y.nunique())])
    return each / each.sum(axis=1, keepdims=True)


def main(*folders: str) -> None:
    """Store the probabilities in each folder, with the CPU time of fitting and predicting."""
    for folder in map(Path, folders):
        train, test = (pd.read_parquet(folder / f"{part}.parquet") for part in ("train", "test"))
        start = time.process_time()
        answers = probabilities(train, test)
        seconds = time.process_time() - start
        np.savez(folder / "optbinning.npz", probabilities=answers, seconds=seconds)
        print(f"{folder.name}, optbinning: {seconds:.1f} s", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
