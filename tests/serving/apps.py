"""The server's application in this process."""

import tempfile
import warnings
from contextlib import contextmanager
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

from misclass.serving.answers import redirect_warnings
from misclass.serving.app import make_app
from misclass.serving.following import Shelf, follow_source
from misclass.serving.metrics import Metrics
from misclass.serving.options import ServeOptions


@contextmanager
def served(model, **stated):
    """A client of what `misclass serve` runs with one worker."""
    options, metrics = ServeOptions(model=str(model), **stated), Metrics()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        redirect_warnings()
        shelf = Shelf(Path(folder))
        shelf.fetch(options)
        app = make_app(shelf, options, None, metrics)
        with follow_source(shelf, options, metrics), TestClient(app, "http://localhost") as client:
            yield client


def post_rows(client, *rows):
    return client.post("/invocations", json={"dataframe_records": rows})


def metric(report, name, **labels):
    """The sum of a metric's samples that have these labels."""
    samples = [sample for family in text_string_to_metric_families(report) for sample in family.samples]
    named = [sample for sample in samples if sample.name == f"misclass_{name}"]
    return sum(sample.value for sample in named if labels.items() <= sample.labels.items())
