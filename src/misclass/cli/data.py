"""`misclass data`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from misclass._utils.paths import require_local

app = Typer(no_args_is_help=True, help="The public data sets.")


@app.command("list")
def list_sets() -> None:
    """List the data sets."""
    from misclass.datasets.catalogue import catalogue

    print(f"{'name':16}{'rows':>8}{'columns':>9}  {'studies':20}{'profile':9}variants")
    for name, entry in catalogue().items():
        size = f"{entry.expected.rows:,}{entry.expected.attributes:>9}" if entry.expected else "absent"
        studies = ", ".join(entry.studies)
        profile = "quick" if entry.quick else "paper"
        variants = ", ".join(entry.variants)
        print(f"{name:16}{size:>17}  {studies:20}{profile:9}{variants}".rstrip())


@app.command()
def fetch(names: Annotated[list[str], Argument(metavar="NAME...")]) -> None:
    """Put data sets in the cache, and check their hashes."""
    from misclass.datasets import catalogue, downloads
    from misclass.errors import require_known

    require_known("data set", names, catalogue.catalogue())
    for name in names:
        paths = [str(path) for path in downloads.fetch(name).values()]
        print(f"{name}: {', '.join(paths) or 'generated when it is needed'}")


@app.command()
def export(
    name: str,
    file: Annotated[Path, Argument(help="Ends with .csv, .tsv, .xlsx or .parquet.")],
    variant: Annotated[str | None, Option(help="See `misclass data list`.")] = None,
) -> None:
    """Write a data set as one table, with its labels in the column `class`."""
    from misclass.papers.export import export_dataset

    require_local(file)
    n_rows = export_dataset(name, variant, file)
    print(f"Wrote {n_rows:,} rows to {file}; the target is `class`.")
