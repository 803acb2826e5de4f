"""Running and planning studies, and making up their results."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from misclass.params import Params
from misclass.studies.data import prepare
from misclass.studies.manifest import DatasetFacts
from misclass.studies.registry.plans import planner_for
from tests.helpers import succeeds

KEY = ["dataset", "method", "setting", "repeat", "fold"]


class Finished(NamedTuple):
    """A study that `misclass study` has run."""

    out: Path
    scores: pd.DataFrame
    printed: str
    messages: str

    def table(self, name):
        return pd.read_csv(self.out / "tables" / f"{name}.csv")


def run_study_command(study, out, *options):
    done = succeeds("study", study, "--out", out, "--jobs", 1, "--no-track", *options)
    return Finished(Path(out), pd.read_csv(Path(out, "scores.csv")), done.out, done.err)


def request_for(study, **settings):
    return Params.checked(**{study: settings}).request(study)


def planned(study, **settings):
    request = request_for(study, **settings)
    return planner_for(request).plan(prepare(request).datasets)


def made_up_facts(group, classes=2, imbalance=1.0, overlap=0.0):
    return DatasetFacts(
        group=group, rows=100, attributes=3, classes=classes, imbalance=imbalance, overlap=overlap, credit=""
    )


def verdicts(claims):
    return {claim.text: claim.finding.verdict for claim in claims}
