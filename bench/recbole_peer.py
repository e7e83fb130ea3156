"""Times a training epoch of a RecBole model at its defaults. One that outlasts the budget is extrapolated."""

import sys
import tempfile
import time
from pathlib import Path
from typing import TypedDict

import torch
from recbole.config import Config
from recbole.data import create_dataset, data_preparation
from recbole.utils import get_model
from trial import DEVICE, Trial, serve


class Job(TypedDict):
    """A model, changes to its configuration, and the text of its atomic files by their suffix."""

    model: str
    settings: dict[str, object]
    seconds: float
    seed: int
    data: dict[str, str]


def train(job: Job) -> Trial:
    """Leaves reading, splitting and the first batch off the clock."""
    torch.manual_seed(job["seed"])
    del sys.argv[1:]  # RecBole would read it
    with tempfile.TemporaryDirectory() as root:
        Path(root, "log").mkdir()
        for suffix, text in job["data"].items():
            Path(root, "log", "log." + suffix).write_text(text)
        own = {"data_path": root, "checkpoint_dir": root, "load_col": None, "use_gpu": DEVICE == "cuda"}
        config = Config(job["model"], "log", config_dict={**own, "train_batch_size": 512, **job["settings"]})
        batches, _, _ = data_preparation(config, create_dataset(config))
    model = get_model(job["model"])(config, batches._dataset).to(DEVICE)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
    steps, rows, started, seconds = -1, 0, 0.0, 0.0
    while seconds < job["seconds"]:
        for batch in batches:
            optimizer.zero_grad()
            loss = model.calculate_loss(batch.to(DEVICE))
            torch.autograd.backward(loss)  # one tensor, or several to add
            optimizer.step()
            if (steps := steps + 1) == 0:
                started, rows = time.perf_counter(), len(batch)
            elif (seconds := time.perf_counter() - started) >= job["seconds"]:
                break
    return {"curve": [], "examples": rows * len(batches), "epoch": seconds * len(batches) / steps, "evaluation": 0}


if __name__ == "__main__":
    serve(train)
