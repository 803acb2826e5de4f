"""Finding the audited columns, and typing those that nothing else reads."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, find_columns, is_among, positions
from misclass._utils.spelling import option_name
from misclass.data.dataset import Dataset
from misclass.errors import MisclassError
from misclass.io.parsing.cells import as_text, holds_text
from misclass.io.parsing.notation import Notation
from misclass.io.schema import CATEGORICAL, TEXT, Schema
from misclass.io.type_inference import TypeInferrer

T = TypeVar("T")


class Audited(NamedTuple):
    """What an audit needs beside a case.

    Attributes
    ----------
    columns : DataFrame
        The audited columns, for the rows of the case and then for the `kept` ones.
    kept : Dataset or None
        The rows that have left the case because they keep today's action, which is their `baseline`.
    kept_answers : ndarray, optional
        The number of the action that each of those gets, if a hard rule forbids some of them today's.
    counts : ndarray, optional
        If the rows of `columns` are a sample, for how many each stands.
    """

    columns: pd.DataFrame
    kept: Dataset | None
    kept_answers: Array | None = None
    counts: Array | None = None


def refuse_target(names: Sequence[str], target: object) -> None:
    """Refuse to audit the outcomes themselves."""
    if isinstance(target, str) and is_among(target, names):
        raise MisclassError(
            f"{option_name('audit')} names the target {target!r}. Leave it out: each group is shown by class anyway."
        )


def read_audited(
    data: Dataset,
    kept: Dataset | None,
    names: Sequence[str],
    schema: Schema,
    notation: Notation,
    types: Mapping[str, str],
) -> Audited:
    """Give the named columns as numbers, dates or categories.

    Parameters
    ----------
    data : Dataset
        The table. A column that is not learned from may still be text there.
    kept : Dataset or None
        Its rows that keep today's action.
    names : sequence of str
        The audited columns, as the user wrote them.
    schema : Schema
        Has the codes for a missing value.
    notation : Notation
        The user's options for ambiguous text.
    types : mapping
        The types that are settled. Numbers that are categories are not put into bands.
    """
    parts, columns = [data, kept] if kept else [data], {}
    for index in find_columns(names, data.X.columns, f"by {option_name('audit')}"):
        name = str(data.X.columns[index])
        values = pd.concat([part.X[name] for part in parts], ignore_index=True)
        codes = {name: _look_up(name, schema.missing_codes) or ()}
        kinds = {name: CATEGORICAL} if _look_up(name, types) in (CATEGORICAL, TEXT) else {}
        inferrer = TypeInferrer(notation, schema.delimiter or ",", kinds, missing_codes=codes)
        columns[name] = inferrer.type_columns({name: as_text(values) if holds_text(values) else values})[name]
    return Audited(pd.DataFrame(columns, pd.RangeIndex(sum(map(len, parts)))), kept)


def _look_up(name: str, by_column: Mapping[str, T]) -> T | None:
    [index] = positions([name], by_column)
    return None if index == NOT_FOUND else list(by_column.values())[index]
