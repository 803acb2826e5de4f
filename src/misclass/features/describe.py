"""What was understood of a user's table, in words."""

from collections.abc import Iterable, Mapping

from misclass.errors import listing

_MOST_CLASSES_LISTED = 30
_MOST_COLUMNS_LISTED = 40


def classes_in_words(class_sizes: Mapping[str, int]) -> str:
    """Say how many rows there are, and how many of each class.

    Examples
    --------
    >>> classes_in_words({"bad": 300, "good": 1700})
    "2,000 rows in 2 classes: 'bad' 300, 'good' 1,700."
    """
    n_rows = sum(class_sizes.values())
    sizes = [f"{label!r} {size:,}" for label, size in class_sizes.items()]
    return f"{n_rows:,} rows in {len(sizes)} classes: {', '.join(sizes[:_MOST_CLASSES_LISTED])}."


def columns_in_words(kind_of_column: Mapping[str, str], kinds: Iterable[str]) -> list[str]:
    """List the columns of each kind that has any, in the order of `kinds`.

    Examples
    --------
    >>> columns_in_words({"age": "numeric", "amount": "numeric"}, ["numeric", "date"])
    ["Numeric columns (2): 'age', 'amount'."]
    """
    sentences = []
    for kind in kinds:
        names = [name for name in kind_of_column if kind_of_column[name] == kind]
        if names:
            sentences.append(f"{kind.capitalize()} columns ({len(names):,}): {listing(names, _MOST_COLUMNS_LISTED)}.")
    return sentences
