"""The options of `export`."""

from typing import Annotated, Literal

from pydantic import Field

from misclass._utils.options import Options, SavedModel, Usage

DEFAULT_TABLE = "data"


class ExportOptions(Options):
    """Writing a saved model in another language."""

    model: SavedModel
    to: Literal["sql"] = Field(description="The language.")
    dialect: Literal["sqlite", "postgresql", "duckdb"] = Field("sqlite", description="The database that will run it.")
    from_table: Annotated[str, Usage("TABLE")] = Field(
        DEFAULT_TABLE, description="The table or view that holds the rows, as in applications or risk.applications."
    )
