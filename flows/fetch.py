"""The stages `uci`, `kdd99` and `own`. They run every time, so they are plain steps that start no server."""

from flows import OUTPUTS
from flows.stage import run_stage
from misclass.papers.own_inputs import write_comparison_hashes, write_hashes
from misclass.papers.sources import fetch_stage
from misclass.params import Params


def fetch(params: Params, stage: str) -> None:
    """Fetch the public sets that the studies ask for, or, as the stage `own`, hash the user's files and classes."""
    folder = OUTPUTS / "raw" / stage
    if stage == "own":
        write_hashes(params.requests(), folder)
        write_comparison_hashes(params.compare, folder / "compare.json")
        return

    available = fetch_stage(params.requests(), stage, folder)
    print(f"Available: {', '.join(available) or 'none'}")


if __name__ == "__main__":
    run_stage(fetch)
