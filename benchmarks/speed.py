"""Speed and memory, as ratios to a peer in the same run. Run it on a quiet machine.

python -m benchmarks.speed [MEASUREMENT ...]
"""

import sys
import warnings

from threadpoolctl import threadpool_limits

from benchmarks import speed_boosting, speed_commands, speed_networks
from benchmarks.docs import BENCHMARKS_PAGE, fill, provenance

# Each gives the text of the block `speed-NAME`.
MEASUREMENTS = {
    "networks": speed_networks.against_peers,
    "peak": speed_networks.against_peak,
    "deep": speed_boosting.deep_trees,
    "shallow": speed_boosting.shallow_trees,
    "workers": speed_commands.more_workers,
    "rows": speed_commands.more_rows,
    "business": speed_commands.more_rows_of_a_business,
    "evaluate": speed_commands.evaluate_on_long_tables,
    "limits": speed_commands.within_time_limits,
}


def main() -> None:
    """Make the measurements that are named, or all, and write them into the docs."""
    warnings.simplefilter("ignore")
    for name in sys.argv[1:] or MEASUREMENTS:
        # This limits only our own process: the commands of `speed_commands` use all cores.
        with threadpool_limits(1):
            fill(BENCHMARKS_PAGE, f"speed-{name}", f"{MEASUREMENTS[name]()}\n\n{provenance()}")


if __name__ == "__main__":
    main()
