"""`misclass costs`."""

from typing import Annotated

from pydantic import Field

from misclass._utils.options import Names, ReadingOptions, SqlQuery, Table, Usage
from misclass._utils.paths import locate_file
from misclass.cli.commands import command


class _CostsOptions(ReadingOptions):
    table: Table
    query: SqlQuery = None
    target: Annotated[str, Usage("COLUMN")] = Field(description="The column of the classes.")
    out: Annotated[str, Usage("FILE")] = Field(description="The .csv, .yaml or .json file to write. It must be new.")
    actions: Names = Field([], description="The answers, such as approve,decline,review. By default the classes.")
    unknown: Names = Field([], description="Labels that mean not known yet, and so get no row: Current,Open.")


@command(_CostsOptions, arguments=["table"])
def costs(options: _CostsOptions) -> None:
    """Write a cost file to fill in, with a row for each class of a table."""
    from misclass.decision.costs.template import make_template, read_labels, write_template
    from misclass.io.formats.source import Layout
    from misclass.io.locations import locate_table

    out = locate_file(options.out)
    table = locate_table(options.table, options.query)
    labels = read_labels(table, options.target, Layout(options.encoding, options.no_header), options.unknown)
    write_template(make_template(labels, options.actions), out)
    print(
        f"Wrote {out}. Fill each empty cell with what that answer costs when the truth is that row's class: "
        "a number, or a formula such as 0.7 * amount."
    )
