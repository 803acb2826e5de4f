"""The paper's network on a GPU against one thread of the same machine's processor.

python -m benchmarks.gpu
"""

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from benchmarks.docs import BENCHMARKS_PAGE, fill, machine, markdown
from benchmarks.timing import best_of_three
from misclass.engines.networks.engine import train
from misclass.engines.networks.model import TRAINRP, Examples, Job, NetworkSettings

# Networks, rows, inputs and classes. A repeat of the study trains about 40 networks for each cost matrix.
SHAPES = [
    (1, 900, 24, 2),
    (40, 200, 10, 6),
    (40, 900, 24, 2),
    (400, 900, 24, 2),
    (40, 5_800, 36, 6),
    (1, 200_000, 120, 5),
    (4, 200_000, 120, 5),
]
_ALL_EPOCHS = NetworkSettings(rprop=TRAINRP._replace(negligible_gradient=0.0))


def measure(n_networks: int, n_rows: int, n_inputs: int, n_classes: int) -> dict[str, str | float]:
    """Train the same networks on both devices, copying to the GPU and back included."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n_rows, n_inputs), np.float32)
    y = (x[:, :n_classes] + rng.standard_normal((n_rows, n_classes))).argmax(axis=1)
    examples = Examples(x, np.eye(n_classes)[y], np.ones(n_rows))
    errors = {}

    def train_on(device: str) -> None:
        jobs = [Job(lambda: examples, _ALL_EPOCHS, seed) for seed in range(n_networks)]
        train(jobs, device)
        trained[device] = jobs

    trained: dict[str, list[Job]] = {}
    seconds = {device: best_of_three(train_on, device) for device in ("cpu", "cuda")}
    for device, jobs in trained.items():
        errors[device] = np.mean([job.network.probabilities(x).argmax(axis=1) != y for job in jobs])

    return {
        "networks × rows × inputs × classes": f"{n_networks} × {n_rows:,} × {n_inputs} × {n_classes}",
        "seconds: `cpu`": seconds["cpu"],
        "`cuda`": seconds["cuda"],
        "times as fast": seconds["cpu"] / seconds["cuda"],
        "% training errors: `cpu`": 100 * errors["cpu"],
        "`cuda` ": 100 * errors["cuda"],
    }


def main() -> None:
    """Measure each shape, and write the table into the docs."""
    with threadpool_limits(1):
        table = pd.DataFrame([measure(*shape) for shape in SHAPES])
    hardware = f"Measured on an {torch.cuda.get_device_name()} with torch {torch.__version__}, beside {machine()}."
    fill(BENCHMARKS_PAGE, "gpu", f"{hardware}\n\n{markdown(table, '.3g')}")


if __name__ == "__main__":
    main()
