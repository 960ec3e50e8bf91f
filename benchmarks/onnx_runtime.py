"""Embedding speed beside ONNX Runtime on length-sorted batches, in one run, with a profile.

    pip install onnx onnxruntime
    python benchmarks/onnx_runtime.py [--model ID ...] [--tokens N] [--rounds N]

Both give the [CLS] vector of every layer. ONNX Runtime gets the better of two batch sizes.
"""

import argparse
import functools
import tempfile
import warnings

import numpy as np
import onnxruntime
import torch
import transformers
from embedding import MODELS, matmul_rate, mixed_texts, model_flops, timed

import layershift
from layershift.encoding import linear
from layershift.encoding.batching import batches_by_length

LONG = 12  # sentences to a long text
PARTS = {
    "linear layers": ("aten::addmm", "mkldnn::_linear_pointwise"),
    "attention": ("aten::scaled_dot_product_attention", "aten::matmul", "aten::softmax"),
}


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


def profile_of(encoder, texts):
    """On one core and one batch of middling texts: where the time goes."""
    ids = sorted(encoder.tokenise(texts).ids, key=len, reverse=True)[len(texts) // 3 :]
    batch = [ids[index] for index in next(batches_by_length(ids, 1024))]
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with torch.inference_mode():
        list(encoder._path.first_tokens(batch))  # oneDNN compiles each new shape
        with torch.profiler.profile() as profile:
            seconds, _ = timed(lambda: list(encoder._path.first_tokens(batch)))
    torch.set_num_threads(threads)
    spent = {event.key: event.cpu_time_total / 1e6 / seconds for event in profile.key_averages()}
    return ", ".join(
        f"{part} {sum(spent.get(key, 0) for key in keys):.0%}" for part, keys in PARTS.items()
    )


def bfloat16_rate():
    """The best FLOP/s of a single product."""
    x, weight = (torch.randn(rows, 3072).bfloat16() for rows in (1024, 768))
    product, out = linear.fastest_backend()(weight, weight[:, 0].clone()), x.new_empty(1024, 768)
    return 2 * x.numel() * len(weight) / min(timed(lambda: product(x, out))[0] for _ in range(50))


def benchmark(model_id, kinds, tokens, rounds, rates):
    encoders = {own: layershift.Encoder(model_id, device="cpu", precision=own) for own in rates}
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
        print(
            f"{model_id}, {count} {kind} texts, {sum(lengths):,} tokens: ONNX Runtime "
            f"{sum(lengths) / theirs:.0f} tokens/s; largest difference {error:.0e}"
        )
        for name, own in encoders.items():
            ceiling = model_flops(model, lengths) / rates[name]
            print(
                f"  {name} × {theirs / seconds[name]:.2f}; at the best product's rate × "
                f"{theirs / ceiling:.2f}; {profile_of(own, texts)}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", nargs="+", default=MODELS)
    parser.add_argument("--tokens", type=int, default=6144)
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
    rates = {"float32": matmul_rate()}
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        rates["bfloat16"] = bfloat16_rate()
    print("best product:", *(f"{name} {rate / 1e9:.0f} GFLOP/s" for name, rate in rates.items()))
    for model_id in given.model:
        benchmark(
            model_id,
            {"short": (short, (8, 32)), "long": (long, (1, 4))},
            given.tokens,
            given.rounds,
            rates,
        )
