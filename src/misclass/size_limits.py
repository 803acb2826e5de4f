"""The largest input that is accepted. `docs/tables.md` lists the same limits."""

from misclass.errors import MisclassError

BYTES = 4_000_000_000  # of a table that is read whole, once unpacked
CELLS = 300_000_000
ROWS = 10_000_000
COLUMNS = 10_000
LINE = 10_000_000  # characters
CLASSES = 250
CATEGORIES = 100_000  # of one column; rarer ones count as one category
COST_FILE_BYTES = 10_000_000
FORMULA = 1_000  # characters


def require_at_most(count: int, limit: int, what: str, fix: str) -> None:
    """Refuse a count above its limit."""
    if count > limit:
        raise MisclassError(f"Too many {what}: the limit is {limit:,}, and there are at least {count:,}. {fix}")
