"""`misclass predict` and `misclass serve`."""

import sys

from misclass.cli.commands import command
from misclass.serving.options import PredictOptions, ServeOptions


@command(PredictOptions, arguments=["model", "table"])
def predict(options: PredictOptions) -> None:
    """Write each row's action, with its probabilities and costs, as CSV or Parquet."""
    from misclass.serving.batch import predict_file

    for note in predict_file(options):
        print(note, file=sys.stderr)


@command(ServeOptions, arguments=["model"])
def serve(options: ServeOptions) -> None:
    """Serve a model over HTTP."""
    from misclass.serving import server

    server.serve(options)
