"""The benchmark's taggers and multi-label heads. Run it first: it trains those that it needs.

python benchmarks/items/models.py
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import data
import numpy as np
import torch
import transformers

FOLDER = Path("results/items-benchmark")
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
STEPS, BATCH = 250, 16


class System(NamedTuple):
    """A model of the hub, or else MiniLM as `trained_on` a corpus. `read` gives the examples."""

    task: str
    family: str
    read: Callable
    sources: Sequence[str]
    targets: Sequence[str]
    trained_on: str = ""
    hub_id: str = ""

    @property
    def model(self):
        return self.hub_id or str(FOLDER / "models" / f"{self.read.__name__}-{self.trained_on}")


def _own(task, read, corpora, sources):
    """Each is assessed from the rest of the corpus that it was trained on."""
    return [System(task, read.__name__, read, [s], corpora, s) for s in sources]


_BOTH_CASES = [*data.NER, *(name + data.LOWER for name in data.NER)]
_INTENTS = ["nlupp-banking", "nlupp-hotels"]
_UPOS = ["ewt-test", "gum-test", "tweebank-test", "ontogum-spoken"]
_PENN = ["ewt-test", "gum-test", "ritter-pos", "ontogum-spoken"]
SYSTEMS = [
    *(
        System("entities", name, data.entities, _BOTH_CASES, _BOTH_CASES, hub_id=f"dslim/{name}")
        for name in ("bert-base-NER", "distilbert-NER")
    ),
    System("entities", "MiniLM", data.entities, data.NER, data.NER, "tweebank-ner-train"),
    *_own("word_tags", data.upos, _UPOS, ["ewt-test", "tweebank-test"]),
    *_own("word_tags", data.penn, _PENN, ["gum-test", "ontogum-spoken"]),
    *_own("multi_label", data.intents, _INTENTS, _INTENTS),
    *_own("multi_label", data.crisis, data.EVENTS, data.EVENTS[:3]),
    *_own("multi_label", data.types, data.NER, ["wikigold", "uner-ewt-test", "btc-test"]),
]


def _targets(task, example, ids):
    """The tag of each word, or the marks of the text."""
    if task == "multi_label":
        return [float(any(item.label == name for item in example.items)) for name in ids]
    tags, start = [], 0
    for word in example.text.split():
        item = next((i for i in example.items if i.start <= start < i.end), None)
        prefix = ("B-" if item.start == start else "I-") if item and task == "entities" else ""
        tags.append(ids[prefix + item.label if item else "O"])
        start += len(word) + 1
    return tags


def _batch(task, examples, tokenizer, ids):
    targets = [_targets(task, each, ids) for each in examples]
    words = [each.text.split() for each in examples]
    inputs = tokenizer(
        words, is_split_into_words=True, padding=True, truncation=True, max_length=96
    )
    for row, tags in enumerate(targets) if task != "multi_label" else ():
        own = inputs.word_ids(row)
        firsts = zip(own, [None, *own], strict=False)
        targets[row] = [-100 if word in (None, before) else tags[word] for word, before in firsts]
    return {name: torch.tensor(value) for name, value in {**inputs, "labels": targets}.items()}


def train(system):
    examples = data.examples(system.read, system.trained_on)[0]
    names = sorted({item.label for each in examples for item in each.items})
    if system.task == "entities":
        names = ["O", *(f"{position}-{name}" for name in names for position in "BI")]
    ids = {name: number for number, name in enumerate(names)}
    options = {"id2label": dict(enumerate(names)), "label2id": ids}
    auto, steps, rate = transformers.AutoModelForTokenClassification, STEPS, 3e-4
    if system.task == "multi_label":
        auto = transformers.AutoModelForSequenceClassification
        options["problem_type"] = "multi_label_classification"
        steps = STEPS if len(names) < 20 else 2 * STEPS
    torch.manual_seed(0)
    model, tokenizer = auto.from_pretrained(MINILM, **options), transformers.AutoTokenizer
    tokenizer, rng = tokenizer.from_pretrained(MINILM), np.random.default_rng(0)
    for part in (model.base_model.embeddings, model.base_model.encoder.layer[:3]):
        part.requires_grad_(False)
    groups = [
        {"params": model.base_model.parameters()},
        {"params": model.classifier.parameters(), "lr": 30 * rate},
    ]
    optimiser = torch.optim.AdamW(groups, lr=rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
    torch.set_flush_denormal(True)
    model.train()
    for _ in range(steps):
        # Texts of similar length need little padding.
        drawn = sorted(rng.choice(len(examples), 6 * BATCH), key=lambda n: len(examples[n].text))
        chosen = [examples[n] for n in np.split(np.array(drawn), 6)[rng.integers(6)]]
        model(**_batch(system.task, chosen, tokenizer, ids)).loss.backward()
        optimiser.step(), schedule.step(), optimiser.zero_grad()
    tokenizer.save_pretrained(system.model)
    model.save_pretrained(system.model)


if __name__ == "__main__":
    for each in SYSTEMS:
        if each.trained_on and not Path(each.model, "config.json").is_file():
            train(each)
            print(each.model, flush=True)
