"""Speed and memory, as ratios to a peer in the same run. Run it on a quiet machine.

python -m benchmarks.speed [PART ...]
"""

import sys
import warnings

from threadpoolctl import threadpool_limits

from benchmarks import engines, scaling
from benchmarks.docs import fill, machine

PARTS = {
    "networks": engines.networks,
    "peak": engines.peak_share,
    "deep": engines.deep_boosting,
    "shallow": engines.shallow_boosting,
    "workers": scaling.workers,
    "rows": scaling.rows,
    "defaults": scaling.defaults,
}


def main() -> None:
    """Measure the parts that are named, or all, and write them into the docs."""
    warnings.simplefilter("ignore")
    fill("docs/benchmarks.md", "machine", f"Measured on {machine()}.")
    for name in sys.argv[1:] or PARTS:
        with threadpool_limits(1):  # of this process; the commands that `scaling` starts use all cores
            fill("docs/benchmarks.md", f"speed-{name}", PARTS[name]())


if __name__ == "__main__":
    main()
