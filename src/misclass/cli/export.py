"""`misclass export`."""

import io
import sys

from misclass.cli.commands import command
from misclass.sql.options import ExportOptions


@command(ExportOptions, arguments=["model"])
def export(options: ExportOptions) -> None:
    """Print a scorecard as one SQL query, which gives each row of a table its prediction."""
    from misclass.persistence.storage import load, types_to_trust
    from misclass.sql.query import NotExportableError, to_sql
    from misclass.tracking.model_addresses import locate_model

    with locate_model(options.model) as folder:
        if types_to_trust(folder):  # there is no need to run its code in order to refuse it
            raise NotExportableError.of("your own estimator")
        query = to_sql(load(folder), options.dialect, options.from_table)
    if isinstance(sys.stdout, io.TextIOWrapper):  # an escape in place of a letter would change a name
        sys.stdout.reconfigure(encoding="utf-8")
    print(query)
