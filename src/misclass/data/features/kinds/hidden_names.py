"""Categories whose names a model does not keep. In its list such a name reads like ``<hidden 5f0c1ab2>``."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from misclass._utils.hashes import hide, is_hidden
from misclass._utils.names import NOT_FOUND, KnownNames, loose
from misclass.data.features.privacy import fewest_to_name
from misclass.io.parsing.cells import looks_missing

FEW_CATEGORIES = 100  # a column with more may list people, however many rows each has


def hide_private(names: list[str], counts: Mapping[str, int], n_rows: int) -> list[str]:
    """Put a hash in place of each name that is rare, or is one of a column's many.

    Parameters
    ----------
    names : list of str
        The categories to keep.
    counts : mapping of str to int
        How many rows have each of the column's values.
    n_rows : int
        Of the table.

    Returns
    -------
    list of str
        In the same order. `CategoryNames` still finds each one.
    """
    fewest = fewest_to_name(n_rows) if len(counts) <= FEW_CATEGORIES else n_rows + 1
    private = {name for name in names if counts.get(name, 0) < fewest and not _is_nobodys(name)}
    if not private:
        return names

    # A hash of the loose spelling matches all spellings. Where two categories share it, each needs its own.
    spellings = [loose(name) for name in names]
    n_spelled = Counter(spellings)
    return [
        hide(spelling if n_spelled[spelling] == 1 else name) if name in private else name
        for name, spelling in zip(names, spellings, strict=True)
    ]


class CategoryNames:
    """A list of categories, some of them hidden, in which values are looked up many times."""

    def __init__(self, names: Iterable[object]) -> None:
        self._names = list(names)
        self._known = KnownNames(self._names)

    def positions(self, texts: list[str]) -> list[int]:
        """Find each text as `names.positions` would, if no name were hidden."""
        found = self._known.positions(texts)
        if not self._hidden:
            return found
        return [
            position if position != NOT_FOUND and self._names[position] == text else self._find_hidden(text, position)
            for text, position in zip(texts, found, strict=True)
        ]

    @cached_property
    def _hidden(self) -> dict[object, int]:
        return {name: position for position, name in enumerate(self._names) if is_hidden(name)}

    def _find_hidden(self, text: str, otherwise: int) -> int:
        exact = self._hidden.get(hide(text))
        return self._hidden.get(hide(loose(text)), otherwise) if exact is None else exact


def _is_nobodys(name: str) -> bool:
    """Tell the words that say nothing of a person, and by which later rows are read."""
    return name in ("True", "False") or looks_missing(name)
