"""One way to train networks, whichever engine does it.

The engines are imported when they are needed, since numba and torch are slow to load and torch is optional.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from importlib.util import find_spec
from typing import NamedTuple

from misclass._utils.arrays import Array
from misclass.engines.networks.model import Job, Network, NetworkSettings, TrainingStart, draw_start
from misclass.errors import MisclassError

_MOST_WAITING_CELLS = 100_000_000  # of the inputs that wait for their stack at one time


def require_device(device: str) -> None:
    """Refuse a device that is not here.

    Parameters
    ----------
    device : str
        `cpu` is the fused engine. `torch` (on the CPU), `cuda` and `cuda:N` are the stacked one.

    Raises
    ------
    MisclassError
        If the name is unknown, or torch or the GPU is absent.
    """
    if device == "cpu":
        return
    if not re.fullmatch(r"torch|cuda(:\d+)?", str(device)):
        raise MisclassError(f"Unknown device {device!r}. Choose cpu, cuda, cuda:N, or torch (torch on the CPU).")
    if not find_spec("torch"):
        raise MisclassError(f"The device {device!r} needs PyTorch. Install torch, or use the device cpu.")

    import torch

    if device == "torch":
        return
    gpu_number = 0 if device == "cuda" else int(device.removeprefix("cuda:"))
    if gpu_number >= torch.cuda.device_count():
        raise MisclassError(
            f"The device {device!r} is absent: torch {torch.__version__} sees {torch.cuda.device_count()} CUDA "
            "devices. Use the device cpu, or install a CUDA build of torch on a machine with a GPU."
        )


def train(jobs: Iterable[Job], device: str = "cpu") -> None:
    """Train each job that is not yet trained, and leave the result in its `network`.

    Parameters
    ----------
    jobs : iterable of Job
        A job that is listed twice is trained once.
    device : str, default="cpu"
        As for `require_device`.
    """
    require_device(device)
    untrained = [job for job in dict.fromkeys(jobs) if job.trained is None]
    if not untrained:
        return

    if device == "cpu":
        _train_fused(untrained)
    else:
        _train_stacked(untrained, torch_device="cpu" if device == "torch" else device)


def _train_fused(jobs: list[Job]) -> None:
    from misclass.engines.networks import fused

    for job in jobs:
        _finish(job, fused.train(draw_start(job), job.settings))


def _train_stacked(jobs: list[Job], torch_device: str) -> None:
    """Build the examples of as many jobs as memory allows, train those, and go on with the next."""
    waiting: dict[Job, TrainingStart] = {}
    waiting_cells = 0
    for job in jobs:
        waiting[job] = draw_start(job)
        waiting_cells += waiting[job].examples.x.size
        if waiting_cells > _MOST_WAITING_CELLS or job is jobs[-1]:
            _train_waiting(waiting, torch_device)
            waiting = {}
            waiting_cells = 0


class _StackKey(NamedTuple):
    """What the networks of one stack have in common."""

    settings: NetworkSettings
    n_outputs: int
    n_adam_steps: int
    n_rows_magnitude: int  # the numbers of rows are alike within a factor of two, so padding stays small


def _train_waiting(starts: dict[Job, TrainingStart], torch_device: str) -> None:
    from misclass.engines.networks import stacked

    stacks = defaultdict(list)
    for job, start in starts.items():
        n_rows, n_outputs = start.examples.targets.shape
        stacks[_StackKey(job.settings, n_outputs, len(start.batch_order), n_rows.bit_length())].append(job)

    for key, jobs in stacks.items():
        trained = stacked.train([starts[job] for job in jobs], key.settings, torch_device)
        for job, layers in zip(jobs, trained, strict=True):
            _finish(job, layers)


def _finish(job: Job, layers: list[Array]) -> None:
    job.trained = Network(layers, job.settings.activation, logistic_outputs=job.settings.loss == "squared")
