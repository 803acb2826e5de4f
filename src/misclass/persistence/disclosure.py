"""What a user's estimator is seen to hold of its training rows. Our own parts hold none, but theirs are their own."""

import io
import re
import zipfile

import pandas as pd

from misclass.data.features.kinds.categorical import CategoricalColumn, distinct_texts
from misclass.errors import listing
from misclass.estimators.base import CostClassifier
from misclass.persistence.skops_archives import Sealed

# Where scikit-learn's nearest neighbours, support vector machines and kernel methods keep rows.
_ROW_ATTRIBUTES = re.compile(rb'"(_fit_X|support_vectors_|X_train_|X_fit_|X_)": \{')
_SHORTEST_SOUGHT = 6  # characters; a shorter value would be found by chance


def describe_disclosure(model: CostClassifier, rows: pd.DataFrame | None, estimators: list[Sealed]) -> str | None:
    """Warn of training rows or private values in a model's sealed estimators; None if none are seen.

    Parameters
    ----------
    model : classifier
        Fitted.
    rows : DataFrame or None
        Some of its training rows, whose private values are looked for.
    estimators : list of Sealed
        The user's estimators that it holds.

    Returns
    -------
    str or None
        The warning.
    """
    content = b"".join(map(_unzip, estimators))
    if _ROW_ATTRIBUTES.search(content):
        held = "training rows"
    elif rows is not None and (columns := _disclosed_columns(model, rows, content)):
        held = f"rare values of {listing(columns)} in clear"
    else:
        return None
    return f"Your estimator keeps {held}, and so the saved model does. Share it only with those who may see the table."


def _unzip(estimator: Sealed) -> bytes:
    with zipfile.ZipFile(io.BytesIO(estimator.archive)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def _disclosed_columns(model: CostClassifier, rows: pd.DataFrame, content: bytes) -> list[str]:
    def is_disclosed(column: CategoricalColumn) -> bool:
        named = set(column.categories)
        _, texts = distinct_texts(rows[column.name])
        private = (text for text in texts if text not in named and len(text) >= _SHORTEST_SOUGHT)
        return any(text.encode(errors="replace") in content for text in private)

    columns = [column for column in model.encoder_.used if isinstance(column, CategoricalColumn)]
    return [column.name for column in columns if is_disclosed(column)]
