"""Embedding speed beside ONNX Runtime on length-sorted batches, in one run, with a profile.

    pip install onnx onnxruntime
    python benchmarks/onnx_runtime.py [--model ID ...] [--tokens N] [--rounds N]

Both give the [CLS] vector of every layer. ONNX Runtime gets the better of two batch sizes.
"""

import argparse
import functools
import itertools
import tempfile
import warnings

import numpy as np
import onnxruntime
import torch
import transformers
from embedding import MODELS, matmul_rate, mixed_texts, model_flops, timed

import layershift

LONG = 12  # sentences to a long text
PRODUCTS = ("aten::addmm", "mkldnn::_linear_pointwise")


class FirstTokens(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, ids, mask):
        output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        return torch.stack([layer[:, 0] for layer in output.hidden_states])


def session_of(model, folder):
    ids, mask = torch.full((2, 8), 100), torch.ones(2, 8, dtype=torch.long)
    mask[1, 4:] = 0
    axes = {name: {0: "texts", 1: "tokens"} for name in ("ids", "mask")}
    path = f"{folder}/model.onnx"
    torch.onnx.export(
        FirstTokens(model).eval(),
        (ids, mask),
        path,
        input_names=list(axes),
        dynamic_axes=axes,
        dynamo=False,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Its threads would otherwise go on spinning while layershift is timed.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def run_onnx(session, tokenizer, texts, batch_size):
    ids = tokenizer(texts, truncation=True)["input_ids"]
    order, blocks = np.argsort([len(row) for row in ids]), []
    for start in range(0, len(order), batch_size):
        batch = tokenizer.pad(
            {"input_ids": [ids[i] for i in order[start : start + batch_size]]}, return_tensors="np"
        )
        blocks += session.run(None, {"ids": batch["input_ids"], "mask": batch["attention_mask"]})
    return np.concatenate(blocks, axis=1)[:, np.argsort(order)]


def share_of_products(encoder, texts):
    """How much of layershift's time is inside the matrix library, on one batch."""
    ids = sorted(encoder.tokenise(texts).ids, key=len, reverse=True)
    batch = [
        row
        for row, total in zip(ids, itertools.accumulate(map(len, ids)), strict=True)
        if total <= 1024
    ]
    with torch.inference_mode(), torch.profiler.profile() as profile:
        seconds, _ = timed(lambda: list(encoder._path.first_tokens(batch)))
    return (
        sum(e.cpu_time_total for e in profile.key_averages() if e.key in PRODUCTS) / 1e6 / seconds
    )


def benchmark(model_id, kinds, tokens, rounds):
    precisions = ["float32", *["bfloat16"] * torch.cpu.get_capabilities().get("avx512_bf16", 0)]
    encoders = {
        own: layershift.Encoder(model_id, device="cpu", precision=own) for own in precisions
    }
    model, ours = (
        transformers.AutoModel.from_pretrained(model_id, attn_implementation="eager"),
        encoders["float32"],
    )
    with tempfile.TemporaryDirectory() as folder:
        session = session_of(model, folder)
    for kind, (texts, batch_sizes) in kinds.items():
        lengths = [len(ids) for ids in ours.tokenise(texts).ids]
        count = int(np.searchsorted(np.cumsum(lengths), tokens))
        texts, lengths = texts[:count], lengths[:count]
        ways = {
            size: functools.partial(run_onnx, session, ours.tokenizer, texts, size)
            for size in batch_sizes
        }
        ways |= {name: functools.partial(own.embed, texts, "cls") for name, own in encoders.items()}
        runs = [{name: timed(way) for name, way in ways.items()} for _ in range(rounds)]
        seconds = {name: min(run[name][0] for run in runs) for name in ways}
        theirs = min(seconds[size] for size in batch_sizes)
        error = np.abs(runs[0]["float32"][1] - runs[0][batch_sizes[0]][1]).max()
        ceiling = model_flops(model, lengths) / matmul_rate()
        print(
            f"{model_id}, {count} {kind} texts, {sum(lengths):,} tokens: "
            f"ONNX Runtime {sum(lengths) / theirs:.0f} tokens/s; "
            + "".join(f"{name} × {theirs / seconds[name]:.2f}; " for name in precisions)
            + f"at the best product's rate × {theirs / ceiling:.2f}; "
            f"time in products {share_of_products(ours, texts):.0%}; "
            f"largest difference {error:.0e}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", nargs="+", default=MODELS)
    parser.add_argument("--tokens", type=int, default=4096)
    parser.add_argument("--rounds", type=int, default=2)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    short = mixed_texts(given.tokens // 8)
    long = [" ".join(short[start : start + LONG]) for start in range(0, len(short), LONG)]
    print(
        f"{torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads, "
        f"ONNX Runtime {onnxruntime.__version__}"
    )
    for model_id in given.model:
        benchmark(
            model_id,
            {"short": (short, (8, 32)), "long": (long, (1, 4))},
            given.tokens,
            given.rounds,
        )
