"""Rows that each name their own columns, as JSON objects do. Each row may spell the names in its own way."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from misclass._utils.names import NOT_FOUND, find_columns, positions
from misclass.errors import MisclassError, listing


def match_keys(keys: Collection[str], needed: Sequence[str], in_training: Sequence[str]) -> dict[str, str]:
    """Give the needed column that each key stands for, and leave out the other keys.

    A key that is the name of another column of the training table stands for that one, however alike the two are.

    Examples
    --------
    >>> match_keys(["AGE", "age", "id", "ID"], needed=["age", "id"], in_training=["age", "id", "ID"])
    {'AGE': 'age', 'age': 'age', 'id': 'id'}
    """
    taken = set(positions(needed, in_training))
    others = {name for position, name in enumerate(in_training) if position not in taken}
    candidates = [key for key in keys if key not in others]
    found = zip(candidates, positions(candidates, needed), strict=True)
    return {key: needed[position] for key, position in found if position != NOT_FOUND}


def gather_columns(
    rows: Sequence[Mapping[str, object]], needed: Sequence[str], in_training: Sequence[str]
) -> tuple[dict[str, list[object]], list[str]]:
    """Turn rows into columns.

    Parameters
    ----------
    rows : sequence of dict
        Each maps the names of columns to values.
    needed, in_training : sequence of str
        The columns to give, and all those of the training table.

    Returns
    -------
    columns : dict of str to list
        A row that lacks a key has None there. A column that no row has is refused.
    warnings : list of str
        A sentence on such rows, since the key may be mistyped.
    """
    keys = dict.fromkeys(chain.from_iterable(rows))
    name_of = match_keys(keys, needed, in_training)
    if len(set(name_of.values())) < len(needed):
        find_columns(needed, dict.fromkeys(name_of.get(key, key) for key in keys), "by the model")

    columns: dict[str, list[object]] = {name: [None] * len(rows) for name in needed}
    incomplete: dict[str, None] = {}
    for index, row in enumerate(rows):
        found: dict[str, str] = {}
        for key, value in row.items():
            if (name := name_of.get(key)) is None:
                continue
            if name in found:
                raise MisclassError(
                    f"Row {index + 1:,} gives the column {name!r} twice, as {listing([found[name], key])}. Keep one."
                )
            found[name] = key
            columns[name][index] = value
        if len(found) < len(needed):
            incomplete |= dict.fromkeys(name for name in needed if name not in found)

    if not incomplete:
        return columns, []
    return columns, [f"Some rows lack {listing(incomplete)}, which counts as missing in them. Check their keys."]
