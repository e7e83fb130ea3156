"""Trains a RecTools model on the job on standard input, and prints its validation curve as JSON.

The clock counts preparing the data once, and the epochs. It leaves out imports, validation, and
the preparation that RecTools repeats for each call of fit_partial.
"""

import contextlib
import json
import logging
import sys
import time
import warnings
from typing import TypedDict

import numpy as np
import pandas as pd
import pytorch_lightning as pl
import rectools.models
import torch
from rectools import Columns
from rectools.dataset import Dataset
from rectools.models.base import ModelBase


class History(TypedDict):
    """One user's training items, oldest first, and validation target (0 for none)."""

    items: list[int]
    target: int


class Job(TypedDict):
    """A model class, its keyword arguments, a time budget and the data."""

    model: str
    settings: dict[str, float | str]
    seconds: float
    histories: list[History]


class Point(TypedDict):
    """Validation metrics after so many seconds of training."""

    seconds: float
    valid: dict[str, float]


def interactions(histories: list[History]) -> Dataset:
    """Gives each event its position as its time, so that RecTools keeps the order."""
    table = pd.DataFrame({Columns.Item: [history["items"] for history in histories]})
    table = table.rename_axis(Columns.User).explode(Columns.Item).dropna().astype("int64").reset_index()
    table[Columns.Datetime] = pd.to_datetime(table.groupby(Columns.User).cumcount(), unit="s")
    table[Columns.Weight] = 1.0
    return Dataset.construct(table)


def validation_ndcg(model: ModelBase, data: Dataset, histories: list[History]) -> float:
    """Ranks all unseen items for each user with a target, and returns the mean NDCG@10."""
    targets = {user: history["target"] for user, history in enumerate(histories) if history["target"]}
    ranked = model.recommend(list(targets), data, k=10, filter_viewed=True, on_unsupported_targets="ignore")
    ranks = ranked.loc[ranked[Columns.Item] == ranked[Columns.User].map(targets), Columns.Rank]
    return float(np.reciprocal(np.log2(ranks.to_numpy(dtype=float) + 1)).sum()) / len(targets)


def train(job: Job) -> list[Point]:
    """Trains until the budget is spent, with a validation after every epoch."""
    epoch_starts: list[float] = []

    def make_trainer() -> pl.Trainer:
        stamp = pl.callbacks.LambdaCallback(on_train_start=lambda *_: epoch_starts.append(time.perf_counter()))
        return pl.Trainer(
            accelerator="auto" if torch.cuda.is_available() else "cpu",
            devices=1,
            callbacks=[stamp],
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )

    launch = time.perf_counter()
    data = interactions(job["histories"])
    model = getattr(rectools.models, job["model"])(get_trainer_func=make_trainer, **job["settings"])
    curve: list[Point] = []
    seconds = 0.0
    while seconds < job["seconds"]:
        model.fit_partial(data, min_epochs=1, max_epochs=1)
        seconds += time.perf_counter() - (epoch_starts[-1] if curve else launch)
        ndcg = validation_ndcg(model, data, job["histories"])
        curve.append({"seconds": seconds, "valid": {"ndcg@10": ndcg}})
        print(f"  epoch {len(curve)}: NDCG@10 {ndcg:.4f} at {seconds:.1f} s")
    return curve


def main() -> None:
    """Keeps standard output for the result."""
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.optim.Adam([torch.zeros(1)])  # the first optimiser imports much of PyTorch
    pl.seed_everything(1)
    with contextlib.redirect_stdout(sys.stderr):
        curve = train(json.load(sys.stdin))
    json.dump({"backend": "cuda" if torch.cuda.is_available() else "cpu", "curve": curve}, sys.stdout)


if __name__ == "__main__":
    main()
