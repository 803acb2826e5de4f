"""The largest input that is accepted. `docs/formats.md` lists the same limits."""

from collections import Counter

from misclass.errors import MisclassError

# Of a table that is read whole.
BYTES = 4_000_000_000  # once unpacked
CELLS = 300_000_000
ROWS = 10_000_000

# Of the sample that `compare` draws from a longer table, by default.
SAMPLE_ROWS = 500_000
SAMPLE_CELLS = 50_000_000

# Of any table.
COLUMNS = 10_000
LINE = 10_000_000  # characters
SHEET_CELLS = 100_000_000  # up to a sheet's last filled row and column
CLASSES = 250
CATEGORIES = 100_000  # of one column; rarer ones count as one category

# Of costs.
COST_FILE_BYTES = 10_000_000
FORMULA = 1_000  # characters

# Of a cost file in YAML and of `params.yaml`, with each alias written out.
YAML_CHARACTERS = 10_000_000
YAML_VALUES = 500_000
YAML_DEPTH = 20

REQUEST_MEGABYTES = 16  # of one request to the server, by default


def require_at_most(count: int, limit: int, what: str, fix: str) -> None:
    """Refuse a count above its limit.

    Parameters
    ----------
    count : int
        How many have been seen so far.
    limit : int
        The most that are accepted.
    what : str
        What is counted, in the plural.
    fix : str
        A sentence that tells the user what to do.
    """
    if count > limit:
        raise MisclassError(f"Too many {what}: the limit is {limit:,}, and there are at least {count:,}. {fix}")


def require_small_table(rows: int, columns: int) -> None:
    """Refuse a table that is too large to be held whole."""
    require_at_most(rows, ROWS, "rows", "Use a sample.")
    require_at_most(rows * columns, CELLS, "cells", "Use a sample.")


def require_few_classes(count: int) -> None:
    """Refuse a target with so many values that it is more likely an id or an amount."""
    require_at_most(count, CLASSES, "classes", "Is this the right target column?")


def require_small_yaml(content: str | bytes) -> None:
    """Refuse YAML that is too large or too deep, without building it. Nested aliases can make a few lines huge."""
    import yaml

    fix = "Each alias counts as all that it stands for."
    total: Counter[str] = Counter()
    size_by_anchor: dict[str | None, Counter[str]] = {}
    open_collections: list[tuple[str | None, Counter[str]]] = []  # each with its anchor, and the total where it started

    for event in yaml.parse(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in open_collections):
                raise MisclassError(f"The alias *{event.anchor} stands inside itself. Write its values out.")
            total.update(size_by_anchor.get(event.anchor))
        elif isinstance(event, yaml.ScalarEvent):
            size = Counter(values=1, characters=len(event.value))
            size_by_anchor[event.anchor] = size
            total.update(size)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, total.copy()))
            total["values"] += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, total_at_start = open_collections.pop()
            size_by_anchor[anchor] = total - total_at_start

        require_at_most(total["values"], YAML_VALUES, "values", fix)
        require_at_most(total["characters"], YAML_CHARACTERS, "characters", fix)
        require_at_most(len(open_collections), YAML_DEPTH, "levels of nesting", "Flatten them.")
