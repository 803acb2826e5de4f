"""One way to train networks, whichever engine does it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from importlib.util import find_spec

from misclass.arrays import Array
from misclass.errors import MisclassError
from misclass.networks.model import Job, Network, Start, begin

_STACK_CELLS = 100_000_000  # inputs that wait for their stack at one time


def require_device(device: str) -> None:
    """Refuse a device that is not here. `cpu` is the fused engine; `torch` and `cuda` are the stacked one."""
    if device == "cpu":
        return
    if not re.fullmatch(r"torch|cuda(:\d+)?", str(device)):
        raise MisclassError(f"Unknown device {device!r}. Choose cpu, cuda, cuda:N, or torch (torch on the CPU).")
    if not find_spec("torch"):
        raise MisclassError(f"The device {device!r} needs PyTorch. Install torch, or use the device cpu.")
    import torch

    if device != "torch" and int(device.partition(":")[2] or 0) >= torch.cuda.device_count():
        raise MisclassError(
            f"The device {device!r} is absent: torch {torch.__version__} sees {torch.cuda.device_count()} CUDA "
            "devices. Use the device cpu, or install a CUDA build of torch on a machine with a GPU."
        )


def train(jobs: Iterable[Job], device: str = "cpu") -> None:
    """Train each job that is not yet trained."""
    require_device(device)
    todo = [job for job in dict.fromkeys(jobs) if job.trained is None]
    if device == "cpu":
        for job in todo:
            from misclass.networks import fused

            _finish(job, fused.train(begin(job), job.settings))
        return
    waiting, cells = [], 0
    for job in todo:
        waiting.append((job, start := begin(job)))
        cells += start.examples.x.size
        if cells > _STACK_CELLS or job is todo[-1]:
            _train_stacks(waiting, "cpu" if device == "torch" else device)
            waiting, cells = [], 0


def _train_stacks(waiting: list[tuple[Job, Start]], device: str) -> None:
    from misclass.networks import stacked

    stacks = defaultdict(list)
    for job, start in waiting:
        rows, outputs = start.examples.targets.shape  # alike within a factor of two, so padding stays small
        stacks[job.settings, outputs, len(start.visits), rows.bit_length()].append((job, start))
    for (settings, *_), members in stacks.items():
        trained = stacked.train([start for _, start in members], settings, device)
        for (job, _), layers in zip(members, trained, strict=True):
            _finish(job, layers)


def _finish(job: Job, layers: list[Array]) -> None:
    job.trained = Network(layers, job.settings.activation, job.settings.loss == "squared")
