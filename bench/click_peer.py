"""Trains DIN, DIEN or BST of DeepCTR-Torch or torch-rechub on recnb's own examples.

The clock leaves out imports, reading and validation. The loop is ours: batches are cut on the device.
"""

import time
from collections.abc import Callable
from typing import TypedDict

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from trial import DEVICE, Point, Trial, serve

CHECKS = 15  # on validation data, within the time budget
DEVIATION = 0.05  # of the initial embeddings, as in recnb


class Examples(TypedDict):
    """Columns of examples. A history is clicks[start:end]; item 0 asks for a negative in each epoch."""

    user: list[int]
    item: list[int]
    label: list[int]
    start: list[int]
    end: list[int]


class Data(TypedDict):
    """Ids count from 1."""

    items: int
    clicks: list[int]
    train: Examples
    valid: Examples


class Settings(TypedDict):
    """The architecture and the recipe. Inner is the width inside DIN's unit or BST's feed-forward layer."""

    window: int
    size: int
    inner: list[int]
    head: list[int]
    batch: int
    rate: float


class Job(TypedDict):
    """A library's model, and how to train it."""

    library: str
    model: str
    settings: Settings
    seconds: float
    seed: int
    data: Data


Batch = dict[str, Tensor]
Forward = Callable[[Batch], tuple[Tensor, Tensor | float]]  # chances of a click, and any auxiliary loss


def deepctr(name: str, s: Settings, data: Data) -> tuple[torch.nn.Module, Forward]:
    """Builds DeepCTR-Torch's model."""
    import requests

    requests.get = None  # else the import asks the network for a newer version
    from deepctr_torch import models
    from deepctr_torch.inputs import SparseFeat, VarLenSparseFeat

    def item(column: str) -> SparseFeat:
        return SparseFeat(column, data["items"] + 1, s["size"], embedding_name="item")

    sequences = ["hist_item", "neg_hist_item"] if name == "DIEN" else ["hist_item"]
    columns = [item("item"), *(VarLenSparseFeat(item(c), s["window"], length_name="length") for c in sequences)]
    own = {"att_hidden_size": s["inner"], "att_activation": "relu", "att_weight_normalization": True}
    if name == "DIEN":
        own = {"att_hidden_units": s["inner"], "gru_type": "AUGRU", "use_negsampling": True, "alpha": 0.3}
    model = getattr(models, name)(columns, ["item"], dnn_hidden_units=s["head"], init_std=0.1, device=DEVICE, **own)

    def forward(batch: Batch) -> tuple[Tensor, Tensor | float]:
        inputs = torch.column_stack([batch[column] for column in model.feature_index]).float()
        return model(inputs).flatten(), model.aux_loss.sum()

    return model, forward


def rechub(name: str, s: Settings, data: Data) -> tuple[torch.nn.Module, Forward]:
    """Builds torch-rechub's model. It insists on a user field, which gets one value."""
    from torch_rechub.basic.features import SequenceFeature, SparseFeature
    from torch_rechub.models import ranking

    rows, size, head = data["items"] + 1, s["size"], {"dims": s["head"]}
    history, decoys = (
        [SequenceFeature(column, rows, size, pooling="concat", shared_with="item", padding_idx=0)]
        for column in ("hist_item", "neg_hist_item")
    )
    user, target = [SparseFeature("anybody", 1, size)], [SparseFeature("item", rows, size, padding_idx=0)]
    if name == "DIN":
        unit = {"dims": s["inner"], "activation": "relu", "use_softmax": True}
        model = ranking.DIN(user, history, target, head, unit)
    elif name == "DIEN":
        model = ranking.DIEN(user, history, decoys, target, head, alpha=0.3)
    else:
        model = ranking.BST(user, history, target, head, nhead=2, max_seq_len=s["window"] + 1)
        # Its own layer is fixed at 2,048 wide, which would flatter any rival.
        layer = torch.nn.TransformerEncoderLayer(size, 2, s["inner"][0], 0.0, torch.nn.LeakyReLU(), batch_first=True)
        model.transformer_layers = torch.nn.TransformerEncoder(layer, 1)

    def forward(batch: Batch) -> tuple[Tensor, Tensor | float]:
        out = model(batch)
        return out if isinstance(out, tuple) else (out, 0.0)

    return model.to(DEVICE), forward


class Table:
    """Examples on the device."""

    def __init__(self, examples: Examples, clicks: Tensor, window: int) -> None:
        columns = [examples["user"], examples["item"], examples["label"], examples["start"], examples["end"]]
        self.user, self.item, self.label, start, self.end = torch.tensor(columns, dtype=torch.long, device=DEVICE)
        self.start, self.clicks = torch.maximum(start, self.end - window), clicks
        self.slots, self.drawn = torch.arange(window, device=DEVICE), self.item == 0

    def draw_negatives(self, items: int) -> None:
        """Draws items that the user has not clicked."""
        clicked, again = (self.user * (items + 1) + self.item)[self.label == 1], self.drawn
        for _ in range(20):
            self.item[again] = torch.randint(1, items + 1, (int(again.sum()),), device=DEVICE)
            again = again.masked_scatter(again, torch.isin(self.user[again] * (items + 1) + self.item[again], clicked))

    def batch(self, rows: Tensor) -> Batch:
        """Pads the histories on the right."""
        places = self.start[rows, None] + self.slots
        present = places < self.end[rows, None]
        return {
            "item": self.item[rows],
            "hist_item": self.clicks[places * present] * present,
            "neg_hist_item": self.clicks[torch.randint_like(places, len(self.clicks))] * present,
            "length": present.sum(1),
            "anybody": torch.zeros_like(rows),
        }


def train(job: Job) -> Trial:
    """Trains until the budget is spent."""
    torch.manual_seed(job["seed"])
    s, data = job["settings"], job["data"]
    clicks = torch.tensor(data["clicks"], device=DEVICE)
    learned, held = Table(data["train"], clicks, s["window"]), Table(data["valid"], clicks, s["window"])
    count, has_valid = len(learned.item), len(held.item) > 0
    model, forward = (deepctr if job["library"] == "DeepCTR-Torch" else rechub)(job["model"], s, data)
    for table in (module for module in model.modules() if isinstance(module, torch.nn.Embedding)):
        torch.nn.init.normal_(table.weight[1:], std=DEVIATION)
    optimizer = torch.optim.Adam(model.parameters(), s["rate"], (0.9, 0.98), fused=True)

    def validate() -> float:
        model.eval()
        with torch.no_grad():
            chunks = torch.arange(len(held.item), device=DEVICE).split(2048)
            chances = torch.cat([forward(held.batch(rows))[0] for rows in chunks])
        model.train()
        return float(roc_auc_score(held.label.cpu(), chances.cpu()))

    curve: list[Point] = []
    seconds, done, evaluation = 0.0, 0, 0.0
    while seconds < job["seconds"]:
        learned.draw_negatives(data["items"])
        for rows in torch.randperm(count, device=DEVICE).split(s["batch"]):
            started = time.perf_counter()
            optimizer.zero_grad()
            chances, auxiliary = forward(learned.batch(rows))
            (torch.nn.functional.binary_cross_entropy(chances, learned.label[rows].float()) + auxiliary).backward()
            optimizer.step()
            if DEVICE == "cuda":
                torch.cuda.synchronize()
            seconds, done = seconds + time.perf_counter() - started, done + len(rows)
            if has_valid and seconds >= (len(curve) + 1) * job["seconds"] / CHECKS:
                started = time.perf_counter()
                curve.append({"seconds": seconds, "quality": validate()})
                evaluation = time.perf_counter() - started
                print(f"  epoch {done / count:.1f}: AUC {curve[-1]['quality']:.4f} at {seconds:.1f} s")
            if seconds >= job["seconds"]:
                break
    return {"curve": curve, "examples": count, "epoch": seconds * count / done, "evaluation": evaluation}


if __name__ == "__main__":
    serve(train)
