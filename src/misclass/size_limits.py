"""The largest input that is accepted. `docs/formats.md` lists the same limits."""

from misclass.errors import MisclassError

# Of a table that is read whole.
BYTES = 4_000_000_000  # once unpacked
CELLS = 300_000_000
ROWS = 10_000_000

# Of any table.
COLUMNS = 10_000
LINE = 10_000_000  # characters
SHEET_CELLS = 100_000_000  # up to a sheet's last filled row and column
CLASSES = 250
CATEGORIES = 100_000  # of one column; rarer ones count as one category

# Of costs.
COST_FILE_BYTES = 10_000_000
FORMULA = 1_000  # characters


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
