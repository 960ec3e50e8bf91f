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
from layershift.adaptation.learner import Learner
from layershift.adaptation.loop import train
from layershift.adaptation.objectives.base import Body
from layershift.study import Adaptation

CASES = [
    ("distilbert/distilbert-base-uncased", "mlm"),
    ("distilbert/distilbert-base-uncased", "classify"),
    ("sentence-transformers/all-MiniLM-L6-v2", "classify"),
]
SOURCE, BATCH = {"corpus": "sst2-train"}, 16


def learner_of(model, kind, examples, steps):
    objective = {"kind": kind, "train": SOURCE}
    settings = Adaptation(
        name="a", base="b", objectives=[objective], steps=steps, validate_every=steps + 1
    )
    datasets = {"objectives": {kind: {"train": examples, "dev": examples[:2]}}, "target": []}
    return Learner(Body(model, None, settings.max_length), settings, datasets, seed=0)


def stock_seconds(learner, kind, examples):
    """What transformers' Trainer does by default: padded float32 batches and fused AdamW."""
    task = learner.tasks[kind]
    model = task.auto.from_pretrained(learner.body.id, dtype=torch.float32).train()
    optimiser = torch.optim.AdamW(model.parameters(), lr=5e-5, fused=True)
    start = time.perf_counter()
    for first in range(0, len(examples), BATCH):
        batch = task.batch(examples[first : first + BATCH])
        model(**batch.inputs, labels=batch.labels.squeeze(1)).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    return time.perf_counter() - start


def own_seconds(learner):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        train(learner, torch.device("cpu"), Path(folder) / "checkpoint.pt")
        return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=12)
    parser.add_argument("--rounds", type=int, default=1)
    given = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    print(f"{torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads")
    everything = data.read({"source": SOURCE, "language_model": None}, "classify", "")
    examples = data.shuffled(everything, seed=0)[: given.steps * BATCH]
    for model, kind in CASES:
        learner = learner_of(model, kind, examples, given.steps)
        times = [
            (stock_seconds(learner, kind, examples), own_seconds(learner))
            for _ in range(given.rounds)
        ]
        stock, own = (given.steps / min(side) for side in zip(*times, strict=True))
        print(
            f"{model}, {kind}: stock {stock:.2f} steps/s, ours {own:.2f}, ratio {own / stock:.2f}"
        )
