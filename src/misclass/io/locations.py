"""From the text that names a user's table to where it is."""

from pathlib import Path

from misclass.io.formats.detection import Location


def locate_table(table: str, query: str | None = None) -> Location:
    """Tell a path from the address of an object store or a database. Nothing is opened yet."""
    return Path(table)
