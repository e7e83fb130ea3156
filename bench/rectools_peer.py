"""Trains a RecTools model.

The clock counts preparing the data once, and the epochs. It leaves out imports, validation, and
the preparation that RecTools repeats for each call of fit_partial.
"""

import time
from typing import TypedDict

import numpy as np
import pandas as pd
import pytorch_lightning as pl
import rectools.models
from rectools import Columns
from rectools.dataset import Dataset
from rectools.models.base import ModelBase
from trial import DEVICE, Point, Trial, serve


class History(TypedDict):
    """One user's training items, oldest first, and validation target (0 for none)."""

    items: list[int]
    target: int


class Job(TypedDict):
    """A model class, its keyword arguments, a time budget and the data."""

    model: str
    settings: dict[str, float | str]
    seconds: float
    seed: int
    data: list[History]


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


def train(job: Job) -> Trial:
    """Trains until the budget is spent, with a validation after every epoch."""
    pl.seed_everything(job["seed"])
    epoch_starts: list[float] = []

    def make_trainer() -> pl.Trainer:
        stamp = pl.callbacks.LambdaCallback(on_train_start=lambda *_: epoch_starts.append(time.perf_counter()))
        return pl.Trainer(
            accelerator=DEVICE,
            devices=1,
            callbacks=[stamp],
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )

    launch = time.perf_counter()
    data = interactions(job["data"])
    model = getattr(rectools.models, job["model"])(get_trainer_func=make_trainer, **job["settings"])
    curve: list[Point] = []
    seconds, epoch, evaluation = 0.0, 0.0, 0.0
    while seconds < job["seconds"]:
        model.fit_partial(data, min_epochs=1, max_epochs=1)
        trained = time.perf_counter()
        seconds, epoch = seconds + trained - (epoch_starts[-1] if curve else launch), trained - epoch_starts[-1]
        curve.append({"seconds": seconds, "quality": validation_ndcg(model, data, job["data"])})
        evaluation = time.perf_counter() - trained
        print(f"  epoch {len(curve)}: NDCG@10 {curve[-1]['quality']:.4f} at {seconds:.1f} s")
    return {"curve": curve, "examples": len(data.interactions.df), "epoch": epoch, "evaluation": evaluation}


if __name__ == "__main__":
    serve(train)
