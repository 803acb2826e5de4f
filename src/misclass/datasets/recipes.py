"""Turning a catalogue entry's files into a table, by its recipe."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from misclass._utils.seeds import generator
from misclass.datasets.catalogue import Recipe, entry
from misclass.datasets.downloads import fetch
from misclass.datasets.waveform import waveform

_WAVEFORM_ROWS = 5000


def load_dataset(name: str, variant: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """Load one of the public data sets of the two studies.

    The sets of the quick profile need no network. The others are downloaded once, checked against their hashes and
    kept in ``~/.cache/misclass``, or in the folder that ``MISCLASS_CACHE`` names.

    Parameters
    ----------
    name : str
        The set's name, such as ``"german"``. The command ``misclass data list`` shows all names and variants.
    variant : str, optional
        Another form of the set. By default it comes as its paper used it.

    Returns
    -------
    X : DataFrame of shape (n_rows, n_columns)
        The features. Numeric columns are floats, nominal ones are categorical, and missing values are NaN.
    y : Series of shape (n_rows,)
        The class of each row, as text. The series is named ``"class"``.

    Raises
    ------
    MisclassError
        If the name or the variant is unknown, or if a file cannot be fetched or is damaged.

    Examples
    --------
    >>> from misclass import load_dataset
    >>> X, y = load_dataset("german", variant="symbolic")
    >>> X.shape
    (1000, 20)
    >>> y.value_counts().to_dict()
    {'good': 700, 'bad': 300}
    """
    return load_from(None, name, variant)


def load_from(folder: Path | None, name: str, variant: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """Do as `load_dataset` does, but keep the original files under `folder`. None stands for the cache."""
    dataset = entry(name)
    recipe = dataset.recipe_for(variant)
    if dataset.source == "waveform":
        return waveform(_WAVEFORM_ROWS, generator("waveform"))

    raw = _read_files(fetch(name, folder), dataset.source, recipe)
    if recipe.spell_out is not None:
        raw = _split_into_letters(raw, recipe.spell_out)

    labels = _labels(raw, recipe, dataset.positive)
    features = _features(raw, recipe)

    is_kept = _sample_rows(labels, recipe.share)
    if recipe.complete_rows_only:
        is_kept &= features.notna().all(axis="columns")
    return features[is_kept].reset_index(drop=True), labels[is_kept].reset_index(drop=True)


def _read_files(paths: dict[str, Path], source: str, recipe: Recipe) -> pd.DataFrame:
    """Join the rows of the recipe's files. The columns are numbered from 0."""
    tables = []
    for file_name in recipe.read or paths:
        if source == "prtools":
            tables.append(_read_prtools(paths[file_name]))
        else:
            tables.append(_read_text(paths[file_name], recipe))
    return pd.concat(tables, ignore_index=True)


def _read_prtools(path: Path) -> pd.DataFrame:
    """Read a MATLAB file of PRTools. Its variable `a` is one record, with the data in `d` and the labels in `l`."""
    from scipy.io import loadmat

    record = loadmat(path)["a"][0, 0]
    return pd.DataFrame(np.column_stack([record["d"], record["l"]]))


def _read_text(path: Path, recipe: Recipe) -> pd.DataFrame:
    skipped_rows = [line - 1 for line in recipe.skip_lines]
    text_columns = [*recipe.nominal, recipe.label]
    return pd.read_csv(
        path,
        header=None,
        sep=r"\s+" if recipe.separator == "whitespace" else ",",
        skipinitialspace=True,
        skiprows=skipped_rows or None,
        dtype=dict.fromkeys(text_columns, str),
        keep_default_na=False,
        na_values=[] if recipe.missing_is_a_value else ["?"],
    )


def _split_into_letters(raw: pd.DataFrame, word_column: int) -> pd.DataFrame:
    letters = pd.DataFrame([list(word) for word in raw[word_column]])
    return pd.concat([raw.drop(columns=word_column), letters], axis="columns", ignore_index=True)


def _labels(raw: pd.DataFrame, recipe: Recipe, positive_class: str | None) -> pd.Series:
    codes = pd.Series(raw.index // recipe.rows_per_class) if recipe.rows_per_class else raw[recipe.label]
    labels = codes.astype(str).replace(recipe.labels).rename("class")

    if recipe.one_against_rest:
        return labels.where(labels == positive_class, "other")
    return labels


def _features(raw: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    columns = {}
    for position in raw.columns.difference([recipe.label, *recipe.drop]):
        name = recipe.columns[position] if recipe.columns else f"x{position}"
        dtype = "category" if position in recipe.nominal else "float64"
        columns[name] = raw[position].astype(dtype)
    return pd.DataFrame(columns)


def _sample_rows(labels: pd.Series, share: float) -> pd.Series:
    """Mark a random share of each class's rows, the same ones every time."""
    is_drawn = pd.Series(True, index=labels.index)
    if share >= 1:
        return is_drawn

    for label, class_rows in labels.groupby(labels).indices.items():
        shuffled_rows = generator("share", label).permutation(class_rows)
        drawn_count = math.floor(share * len(class_rows))
        is_drawn.iloc[shuffled_rows[drawn_count:]] = False
    return is_drawn
