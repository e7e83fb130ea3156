"""What the peers' drivers share: the result that they print, and a quiet start."""

import contextlib
import json
import logging
import sys
import warnings
from collections.abc import Callable
from typing import TypedDict, TypeVar

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
Job = TypeVar("Job")


class Point(TypedDict):
    """The validation score after so many seconds of training."""

    seconds: float
    quality: float


class Trial(TypedDict):
    """A run. Its epoch and evaluation are in seconds; without validation the curve is empty."""

    curve: list[Point]
    examples: int
    epoch: float
    evaluation: float


def serve(train: Callable[[Job], Trial]) -> None:
    """Trains on the job on standard input, and keeps standard output for the result."""
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.optim.Adam([torch.zeros(1, device=DEVICE)])  # the first optimiser imports much of PyTorch
    with contextlib.redirect_stdout(sys.stderr):
        trial = train(json.load(sys.stdin))
    json.dump({"backend": DEVICE, **trial}, sys.stdout)
