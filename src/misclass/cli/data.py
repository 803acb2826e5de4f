"""`misclass data`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer(no_args_is_help=True, help="The public data sets.")


@app.command("list")
def list_sets() -> None:
    """List the data sets."""
    from misclass.datasets.catalogue import catalogue

    print(f"{'name':16}{'rows':>8}{'columns':>9}  {'studies':20}{'profile':9}variants")
    for name, entry in catalogue().items():
        size = f"{entry.expected.rows:>8,}{entry.expected.attributes:>9}" if entry.expected else f"{'absent':>17}"
        profile = "quick" if entry.quick else "paper"
        print(f"{name:16}{size}  {', '.join(entry.studies):20}{profile:9}{', '.join(entry.variants)}".rstrip())


@app.command()
def fetch(names: Annotated[list[str], Argument(metavar="NAME...")]) -> None:
    """Put data sets in the cache, and check their hashes."""
    from misclass.datasets import catalogue, fetching
    from misclass.errors import require_known

    require_known("data set", names, catalogue.catalogue())
    for name in names:
        print(f"{name}: {', '.join(map(str, fetching.fetch(name).values())) or 'generated when it is needed'}")


@app.command()
def export(
    name: str,
    file: Annotated[Path, Argument(help="Ends with .csv, .tsv, .xlsx or .parquet.")],
    variant: Annotated[str | None, Option(help="See `misclass data list`.")] = None,
) -> None:
    """Write a data set as one table, with its labels in the column `class`."""
    from misclass.studies import data

    print(f"Wrote {data.export(name, variant, file):,} rows to {file}; the target is `class`.")
