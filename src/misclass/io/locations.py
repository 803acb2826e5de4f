"""From the text that names a user's table to where it is."""

from misclass._utils.passwords import without_passwords
from misclass._utils.paths import locate_file
from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.io.databases import is_database, refuse_malformed_address
from misclass.io.formats.detection import Location
from misclass.io.queries import QueryRows


def locate_table(table: str, query: str | None = None) -> Location:
    """Tell a path from the address of an object store or a database. Nothing is opened yet."""
    query = (query or "").strip()
    if not is_database(table):
        if query:
            refuse_malformed_address(table)
            raise MisclassError(
                f"{option('query')} is for a database. Leave it out for a file, or give the table as an address such "
                "as sqlite:///FILE or postgresql://user@host/database."
            )
        return locate_file(table)

    if not query:
        raise MisclassError(
            f"{without_passwords(table)} is no file and no object store. If it is a database, say which rows to read: "
            f"{option('query', 'SELECT * FROM loans')}."
        )
    return QueryRows(table, query)
