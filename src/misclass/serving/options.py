"""The options of `predict` and `serve`."""

from typing import Annotated

from pydantic import Field

from misclass._utils import size_limits
from misclass._utils.options import (
    DECISION,
    BaseRates,
    Cluster,
    CostFile,
    Count,
    Limits,
    Names,
    Options,
    ReadingOptions,
    SavedModel,
    SqlQuery,
    Table,
    Trust,
    Usage,
)

TOKEN_VARIABLE = "MISCLASS_TOKEN"  # not an option, so that it is never on a command line
_DAY = 86_400

Port = Annotated[int, Field(description="The port to listen on.")]
Explore = Annotated[
    str | None,
    Usage("SHARE", panel=DECISION),
    Field(
        description="Give this share of the rows, such as 2%, a random action that the rules and limits allow, "
        "so that the log shows what the other actions do. It adds the column propensity."
    ),
]
Log = Annotated[
    str | None,
    Usage("ADDRESS"),
    Field(description="Record every decision in the table decisions of this database. A path is a SQLite file."),
]
Id = Annotated[
    str | None,
    Usage("COLUMN"),
    Field(description="The column that names each row. By default it is the one that the model's comparison had."),
]


class PredictOptions(ReadingOptions):
    """Deciding on the rows of a file."""

    model: SavedModel
    table: Table
    query: SqlQuery = None
    out: Annotated[str | None, Usage("FILE")] = Field(
        None,
        description="The file to write (.csv, .tsv or .parquet), also in an object store, or a database's address. "
        "By default CSV goes to standard output.",
    )
    out_table: Annotated[str | None, Usage("NAME")] = Field(
        None, description="The table of that database to append to or create: TABLE or SCHEMA.TABLE."
    )
    keep: Names = Field([], description="Columns to copy to the output as they are written, such as an id.")
    reasons: int = Field(0, description="Name the N columns that do most for each row's action.")
    raw: bool = Field(False, description="Do not guard text like =1+1 against spreadsheets.")
    costs: CostFile = Field(None, description="Decide by these costs in place of the model's own.")
    limits: Limits = Field(
        [],
        description="The room for an action, which is never exceeded in this file: review=3%, review=200, or a budget, "
        "'offer=10000:25 + 0.1 * value'. none lifts the model's own limits.",
    )
    base_rates: BaseRates = Field([], description="The classes' true shares, in place of the model's: bad=0.9%.")
    explore: Explore = None
    log: Log = None
    skip_logged: bool = Field(False, description="Leave out the rows whose id is in that log already.")
    id: Id = None
    seed: int | None = Field(None, description="Of the draws for exploring, which by default differ each time.")
    jobs: Count = Field(1, description="Worker processes that share the rows. They pay off on a long table.")
    cluster: Cluster = Field(
        None, description="The address of a Dask scheduler, whose workers are sent the model and the rows."
    )
    trust: Trust = Field([])


class ServeOptions(Options):
    """Serving a model over HTTP."""

    model: SavedModel
    port: Port = 5001
    host: Annotated[str, Usage("IP")] = Field(
        "127.0.0.1", description=f"Where to listen. Other than on loopback, set {TOKEN_VARIABLE} to a bearer token."
    )
    no_auth: bool = Field(False, description=f"Start without {TOKEN_VARIABLE}, although other machines can connect.")
    workers: Count = Field(1, description="Processes that answer.")
    max_request_mb: Count = Field(size_limits.REQUEST_MEGABYTES, description="Refuse a larger request.")
    explore: Explore = None
    log: Log = None
    id: Id = None
    reload_seconds: Annotated[float, Usage("SECONDS")] = Field(
        30, ge=0, le=_DAY, description="How often to look whether the alias or the folder has a new model. 0 is never."
    )
    trust: Trust = Field([])
