"""Made-up examples for training, and a look at the weights."""

import random

import torch

import tiny

CPU = torch.device("cpu")
SOURCE = {"files": "unread"}


def examples(count, seed, kind):
    rng, found = random.Random(seed), []
    for number in range(count):
        domain = ["garden", "clinic"][number % 2]
        words, tags = zip(*tiny.tagged(domain, rng), strict=True)
        label = words[-1] if kind == "seq2seq" else domain
        found.append({"text": " ".join(words), "label": label, "words": words, "tags": tags})
    return found


def weights(model):
    return torch.cat([parameter.detach().flatten() for parameter in model.parameters()])


def measure(name, alpha=0.5):
    target = {} if name in ("sharpness", "spectral") else {"target": SOURCE}
    return {"regulariser": {"measure": name, "alpha": alpha, **target}}
