"""The one list of the kinds of column. An entry here puts a kind into every model."""

import pandas as pd

from misclass.data.features.kinds.base import Column
from misclass.data.features.kinds.categorical import CategoricalColumn
from misclass.data.features.kinds.date import DateColumn
from misclass.data.features.kinds.numeric import NumericColumn
from misclass.data.features.kinds.text import TextColumn
from misclass.io.frames import holds_plain_numbers, kind_of

# A column gets the first kind that accepts it, so a special kind stands before the general one of its value type.
KINDS: list[type[Column]] = [
    NumericColumn,
    TextColumn,
    CategoricalColumn,
    DateColumn,
]


def kinds_for(value_type: str) -> list[type[Column]]:
    """List the kinds that take a type of value, in the order in which they are asked."""
    return [kind for kind in KINDS if kind.value_type == value_type]


def plain_numeric_columns(frame: pd.DataFrame) -> list[bool]:
    """Tell by their dtypes which columns are a `NumericColumn`, from which there is nothing to learn."""
    has_rivals = kinds_for("numeric") != [NumericColumn]
    return [is_plain and not has_rivals for is_plain in holds_plain_numbers(frame)]


def learn_column(values: pd.Series, stated_type: str | None = None) -> Column:
    """Find a training column's kind, and let that learn from it. The user's word tells text from categories."""
    if stated_type == TextColumn.kind:
        return TextColumn.learn(values)
    kinds = [kind for kind in kinds_for(kind_of(values)) if not (stated_type and kind is TextColumn)]
    return next(kind for kind in kinds if kind.accepts(values)).learn(values)
