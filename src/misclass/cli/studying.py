"""`misclass study`."""

from typing import Annotated, Literal

from typer import Argument, Option

from misclass.cli import options


def study(
    name: Annotated[Literal["networks", "boosting"], Argument(help="Zhou & Liu's study, or Yin et al.'s.")],
    out: options.Out,
    profile: Annotated[Literal["quick", "paper"], Option(help="quick needs no network.")] = "quick",
    datasets: Annotated[str | None, Option(metavar="A,B", help="See `misclass data list`.")] = None,
    methods: options.Methods = None,
    repeats: options.Repeats = None,
    folds: options.Folds = None,
    kdd99: Annotated[bool, Option("--kdd99", help="Networks: add KDD-99 to the quick profile.")] = False,
    curve_points: Annotated[int | None, Option(metavar="N", help="Networks: refits of a cost curve.")] = None,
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

    given = {
        "datasets": datasets,
        "methods": methods,
        "repeats": repeats,
        "folds": folds,
        "kdd99": kdd99 or None,
    }
    given |= {"curve_points": curve_points, "rounds": rounds, "max_depth": max_depth}
    section = {key: value for key, value in given.items() if value is not None}
    run = {"jobs": jobs, "device": device, "cluster": cluster, "track": track}
    summary, _ = run_study(name, Params.checked(profile=profile, seed=seed, run=run, **{name: section}), out)
    print("Mean cost ratio:" if name == "networks" else "Mean scores over the data sets and C_N:")
    print(summary.rename_axis(None).round(3).to_string(), f"Report: {out / 'report.html'}", sep="\n")
