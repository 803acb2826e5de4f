"""Turning a catalogue entry's files into a table, by its recipe."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from misclass.datasets.catalogue import Entry, Recipe, entry
from misclass.datasets.fetching import fetch
from misclass.datasets.waveform import waveform
from misclass.seeds import generator


def load_dataset(name: str, variant: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """A public data set as features and string labels; by default as its paper used it.

    `misclass data list` shows the names and variants.
    """
    return load_from(None, name, variant)


def load_from(folder: Path | None, name: str, variant: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """As `load_dataset`, with the files kept under `folder`."""
    found = entry(name)
    recipe = found.recipe_for(variant)
    if found.source == "waveform":
        return waveform(5000, generator("waveform"))
    paths = fetch(name, folder)
    raw = pd.concat([_read(paths[file], found, recipe) for file in recipe.read or paths], ignore_index=True)
    if recipe.spell_out is not None:
        letters = pd.DataFrame([list(word) for word in raw.pop(recipe.spell_out)])
        raw = pd.concat([raw, letters], axis=1, ignore_index=True)
    labels = _labels(raw, found, recipe)
    features = _features(raw, recipe)
    kept = _kept_rows(features, labels, recipe)
    return features[kept].reset_index(drop=True), labels[kept].reset_index(drop=True)


def _read(path: Path, found: Entry, recipe: Recipe) -> pd.DataFrame:
    if found.source == "prtools":
        from scipy.io import loadmat

        record = loadmat(path)["a"][0, 0]
        return pd.DataFrame(np.column_stack([record["d"], record["l"]]))
    return pd.read_csv(
        path,
        header=None,
        sep=r"\s+" if recipe.separator == "whitespace" else ",",
        skipinitialspace=True,
        skiprows=[line - 1 for line in recipe.skip_lines] or None,
        dtype=dict.fromkeys([*recipe.nominal, recipe.label], str),
        keep_default_na=False,
        na_values=[] if recipe.missing_is_a_value else ["?"],
    )


def _labels(raw: pd.DataFrame, found: Entry, recipe: Recipe) -> pd.Series:
    codes = pd.Series(raw.index // recipe.rows_per_class) if recipe.rows_per_class else raw[recipe.label]
    labels = codes.astype(str).replace(recipe.labels).rename("class")
    return labels.where(labels == found.positive, "other") if recipe.one_against_rest else labels


def _features(raw: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    columns = {}
    for position in raw.columns.difference([recipe.label, *recipe.drop]):
        name = recipe.columns[position] if recipe.columns else f"x{position}"
        columns[name] = raw[position].astype("category" if position in recipe.nominal else float)
    return pd.DataFrame(columns)


def _kept_rows(features: pd.DataFrame, labels: pd.Series, recipe: Recipe) -> pd.Series:
    kept = features.notna().all(axis=1) | (not recipe.complete_rows_only)
    if recipe.share < 1:
        for label, rows in labels.groupby(labels).indices.items():
            shuffled = generator("share", label).permutation(rows)
            kept.iloc[shuffled[math.floor(recipe.share * len(rows)) :]] = False
    return kept
