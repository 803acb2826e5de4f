"""`misclass study`."""

from typing import Annotated, Literal

from typer import Argument, Option

from misclass.cli import options


def study(
    name: Annotated[Literal["networks", "boosting"], Argument(help="Zhou & Liu's study, or Yin et al.'s.")],
    out: options.Out,
    profile: Annotated[Literal["quick", "paper"], Option(help="quick needs no network.")] = "quick",
    datasets: Annotated[
        str | None, Option(metavar="A,B", help="See `misclass data list`. Your own: FILE:TARGET.")
    ] = None,
    methods: Annotated[str | None, Option(metavar="A,B", help="See `misclass methods`. Your own: module:Name.")] = None,
    repeats: options.Repeats = None,
    folds: options.Folds = None,
    drop: Annotated[str | None, Option(metavar="A,B", help="Columns of your own tables not to learn from.")] = None,
    positive: Annotated[
        str | None, Option(metavar="A,B", help="Of your own two-class tables; by default the smaller class.")
    ] = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    types: options.Types = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
    kdd99: Annotated[bool, Option("--kdd99", help="Networks: add KDD-99 to the quick profile.")] = False,
    curve_points: Annotated[int | None, Option(metavar="N", help="Networks: refits of a cost curve.")] = None,
    scaling: Annotated[
        Literal["unit", "standard", "none"] | None, Option(help="Networks: of numbers; by default unit, 0 to 1.")
    ] = None,
    tree: Annotated[Literal["entropy", "c45"] | None, Option(help="Boosting: by default entropy.")] = None,
    rounds: Annotated[int | None, Option(metavar="N", help="Boosting: rounds; by default 20.")] = None,
    max_depth: Annotated[int | None, Option(metavar="N", help="Boosting: by default no limit.")] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    device: options.Device = "cpu",
    cluster: options.Cluster = None,
    track: options.Track = True,
) -> None:
    """Run a paper's study, and write its scores, tables, figures and report."""
    from misclass.params import Params
    from misclass.studies.workflow import run_study

    options_of_study = {
        "datasets": datasets,
        "methods": methods,
        "repeats": repeats,
        "folds": folds,
        "drop": drop,
        "positive": positive,
        "decimal": decimal,
        "dates": dates,
        "types": types or None,
        "encoding": encoding,
        "no_header": no_header,
        "curve_points": curve_points,
        "scaling": scaling,
        "tree": tree,
        "rounds": rounds,
        "max_depth": max_depth,
    }
    # Only what the user gave is passed on, so that an option of the other study is refused.
    settings: dict[str, object] = {key: value for key, value in options_of_study.items() if value is not None}
    if kdd99:
        settings["kdd99"] = True
    run = {"jobs": jobs, "device": device, "cluster": cluster, "track": track}
    params = Params.checked(profile=profile, seed=seed, run=run, **{name: settings})

    summary = run_study(params.request(name), out).summary
    print(f"{summary.caption}:")
    print(summary.table.rename_axis(None).round(3).to_string())
    print(f"Report: {out / 'report.html'}")
