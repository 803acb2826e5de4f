"""A few training rows, on which saving tries whether a user's estimator loads back to the same answers."""

import pandas as pd

_MOST_ROWS = 50


class TrialRows:
    """Rows that stay in this process: a saved, pickled or copied model has none of them.

    Parameters
    ----------
    frame : DataFrame, optional
        The training rows, of which some are kept.
    """

    def __init__(self, frame: pd.DataFrame | None = None) -> None:
        self.frame = None if frame is None else frame.iloc[:: 1 + len(frame) // _MOST_ROWS].copy()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return TrialRows, ()
