"""Where the rows of `compare` and `evaluate` are read from."""

from misclass.io.formats.detection import Location
from misclass.io.formats.source import RowSource
from misclass.io.locations import locate_table
from misclass.workflows.options import TableOptions


def locate_rows(options: TableOptions) -> Location | None:
    """Give where the table is, or None if it was given in memory."""
    table: object = options.table
    if isinstance(table, str):
        return locate_table(table, options.query)
    return table if isinstance(table, RowSource) else None
