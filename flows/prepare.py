"""Preprocessing: from the original files to one table for each data set of each study."""

from prefect import flow

from flows import OUTPUTS
from flows.common import report_progress, run_flow
from misclass._utils.messages import warn
from misclass.papers import data
from misclass.params import Params


@flow
@report_progress()
def prepare(params: Params) -> None:
    """Apply the catalogue's recipes, and read the user's own files."""
    for request in params.requests():
        prepared = data.prepare_variants(request, OUTPUTS / "raw")
        warn(data.warnings_of(prepared))
        data.write_variants(prepared, OUTPUTS / request.study / "data")


if __name__ == "__main__":
    run_flow(prepare)
