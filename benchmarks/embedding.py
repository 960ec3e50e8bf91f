"""Embedding speed beside the usual loops and this machine's matrix-multiply rate, in one run.

    python benchmarks/embedding.py [--model ID ...] [--texts N] [--rounds N]

The ways take turns in every round and each keeps its best time, so a busy moment hits none alone.
The loop in file order, which is far behind and slow, runs in the first round only.
"""

import argparse
import itertools
import platform
import time

import numpy as np
import torch
import transformers
from transformers.pytorch_utils import Conv1D

import layershift
from layershift.config import Sample, Source
from layershift.corpora.sampling import sample_domains
from layershift.corpora.texts import TextStream
from layershift.encoding import linear

MODELS = [
    "google-bert/bert-base-uncased",
    "FacebookAI/roberta-base",
    "distilbert/distilbert-base-uncased",
]
CORPORA = ["pride-and-prejudice", "pubmed-2021", "election-tweets-2016"]


def mixed_texts(count):
    streams = {name: TextStream(Source(corpus=name)) for name in CORPORA}
    samples = sample_domains(streams, Sample(size=count // len(CORPORA), splits=1), seed=0)
    turns = zip(*(sample.splits[0] for sample in samples.values()), strict=True)
    return [text.text for text in itertools.chain.from_iterable(turns)]


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def matmul_rate():
    """The best FLOP/s of any single product, over three libraries and the model's shapes."""
    best = 0.0
    for rows, (inner, outer) in itertools.product((1024, 4096), ((768, 3072), (3072, 768))):
        x, weight, out = (
            torch.randn(rows, inner),
            torch.randn(outer, inner),
            torch.empty(rows, outer),
        )
        products = [linear.blas(weight, torch.zeros(outer))]
        if torch.backends.mkldnn.is_available():
            products.append(linear.onednn(weight, torch.zeros(outer)))
        products.append(lambda x, out, w=weight: np.matmul(x.numpy(), w.numpy().T, out=out.numpy()))
        for product in products:
            seconds = min(timed(lambda p=product, x=x, o=out: p(x, o))[0] for _ in range(4))
            best = max(best, 2 * rows * inner * outer / seconds)
    time.sleep(0.5)  # OpenBLAS's threads spin for a moment, and would slow what is timed next
    return best


@torch.inference_mode()
def padded_loop(model, tokenizer, texts, order, size=32):
    """[CLS] of all layers in batches of a fixed size, as most scripts do it."""
    blocks = []
    for start in range(0, len(order), size):
        batch = [texts[index] for index in order[start : start + size]]
        encoded = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
        states = model(**encoded.to(model.device), output_hidden_states=True).hidden_states
        blocks.append(torch.stack([layer[:, 0] for layer in states]))
    return torch.cat(blocks, dim=1).float().cpu().numpy()[:, np.argsort(order)]


def model_flops(model, lengths):
    """The multiplications and additions that real tokens need in linear layers and attention."""
    weights = sum(
        module.weight.numel()
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear | Conv1D) and not name.startswith("pooler")
    )
    attention = 2 * model.config.num_hidden_layers * model.config.hidden_size
    return sum(2 * n * (weights + attention * n) for n in lengths)


def benchmark(model_id, texts, rounds):
    encoder = layershift.Encoder(model_id, device="cpu")
    model = transformers.AutoModel.from_pretrained(model_id, dtype=torch.float32).eval()
    lengths = [len(ids) for ids in encoder.tokenise(texts).ids]
    ways = {
        "padded, file order": lambda: padded_loop(
            model, encoder.tokenizer, texts, range(len(texts))
        ),
        "padded, sorted": lambda: padded_loop(model, encoder.tokenizer, texts, np.argsort(lengths)),
        "layershift, cls": lambda: encoder.embed(texts, pooling="cls"),
        "layershift, mean": lambda: encoder.embed(texts, pooling="mean"),
    }
    seconds, vectors, ceiling = {name: [] for name in ways}, {}, 0.0
    for turn in range(rounds):
        ceiling = max(ceiling, matmul_rate())
        for name, way in list(ways.items())[bool(turn) :]:
            took, vectors[name] = timed(way)
            seconds[name].append(took)
    error = np.abs(vectors["layershift, cls"] - vectors["padded, sorted"]).max()
    print(f"\n{model_id}: {len(texts)} texts, {sum(lengths):,} tokens")
    print(f"best matrix product {ceiling / 1e9:.0f} GFLOP/s; largest error {error:.1e}")
    print(f"{'way':20}{'tokens/s':>10}{'speed-up':>10}{'of the best product':>22}")
    for name, times in seconds.items():
        speed_up = min(seconds["padded, file order"]) / min(times)
        share = model_flops(model, lengths) / min(times) / ceiling
        print(f"{name:20}{sum(lengths) / min(times):10.0f}{speed_up:10.2f}{share:22.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", nargs="+", default=MODELS)
    parser.add_argument("--texts", type=int, default=384)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    print(
        f"{platform.machine()} with {torch.backends.cpu.get_cpu_capability()}, "
        f"{torch.get_num_threads()} threads, torch {torch.__version__}, "
        f"linear layers by {linear.fastest_backend().__name__}"
    )
    sample = mixed_texts(arguments.texts)
    for model_id in arguments.model:
        benchmark(model_id, sample, arguments.rounds)
