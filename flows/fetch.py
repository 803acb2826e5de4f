"""The data stages `uci` and `kdd99`. They run every time, so they are plain steps that start no server."""

from flows import OUTPUTS
from flows.stage import run_stage
from misclass.params import Params
from misclass.studies.data import fetch_stage


def fetch(params: Params, stage: str) -> None:
    """Fetch the sets that the studies ask for, and list those that are available."""
    available = fetch_stage(params.requests(), stage, OUTPUTS / "raw" / stage)
    print(f"Available: {', '.join(available) or 'none'}")


if __name__ == "__main__":
    run_stage(fetch)
