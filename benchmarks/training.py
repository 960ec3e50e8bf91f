"""Training steps per second beside a stock transformers loop on the same batches, in one run.

python benchmarks/training.py [--steps N] [--rounds N]
"""

import argparse
import tempfile
import time
from pathlib import Path

import torch
import transformers

from layershift.adaptation import data
from layershift.adaptation.loop import train
from layershift.adaptation.model import MultiTaskModel
from layershift.adaptation.objectives.base import Backbone
from layershift.config import Adaptation, Source
from layershift.corpora.reading import Reading

CASES = [
    ("distilbert/distilbert-base-uncased", "mlm"),
    ("distilbert/distilbert-base-uncased", "classify"),
    ("sentence-transformers/all-MiniLM-L6-v2", "classify"),
]
SOURCE, BATCH = {"corpus": "sst2-train"}, 16


def model_of(model_id, kind, examples, steps):
    objective = {"kind": kind, "train": SOURCE}
    settings = Adaptation(
        name="a", base="b", objectives=[objective], steps=steps, validate_every=steps + 1
    )
    datasets = {"objectives": {kind: {"train": examples, "dev": examples[:2]}}, "target": []}
    return MultiTaskModel(Backbone(model_id, None, settings.max_length), settings, datasets, seed=0)


def stock_seconds(model, kind, examples):
    """What transformers' Trainer does by default: padded float32 batches and fused AdamW."""
    task = model.tasks[kind]
    stock = task.auto.from_pretrained(model.backbone.id, dtype=torch.float32).train()
    optimiser = torch.optim.AdamW(stock.parameters(), lr=5e-5, fused=True)
    start = time.perf_counter()
    for first in range(0, len(examples), BATCH):
        batch = task.batch(examples[first : first + BATCH])
        stock(**batch.inputs, labels=batch.labels.squeeze(1)).loss.backward()
        torch.nn.utils.clip_grad_norm_(stock.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    return time.perf_counter() - start


def our_seconds(model):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        train(model, torch.device("cpu"), Path(folder) / "checkpoint.pt")
        return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=12)
    parser.add_argument("--rounds", type=int, default=1)
    given = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    print(f"{torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads")
    everything, _ = data.read(Reading.of(Source(**SOURCE)), "classify", "")
    examples = [item.example for item in data.shuffled(everything, seed=0)[: given.steps * BATCH]]
    for model_id, kind in CASES:
        model = model_of(model_id, kind, examples, given.steps)
        times = [
            (stock_seconds(model, kind, examples), our_seconds(model)) for _ in range(given.rounds)
        ]
        stock, ours = (given.steps / min(side) for side in zip(*times, strict=True))
        print(
            f"{model_id}, {kind}: stock {stock:.2f} steps/s, "
            f"ours {ours:.2f}, ratio {ours / stock:.2f}"
        )
