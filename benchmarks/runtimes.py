"""Embedding speed beside ONNX Runtime and OpenVINO, in one run, with a profile.

    pip install onnx onnxruntime openvino
    python benchmarks/runtimes.py [--model ID ...] [--tokens N] [--rounds N]

All give the vector of every layer under the model's `auto` pooling. The two runtimes read one
export, and get length-sorted batches of the better of two sizes.
"""

import argparse
import functools
import tempfile
import time
import warnings

import numpy as np
import onnxruntime
import openvino
import torch
import transformers
from embedding import matmul_rate, mixed_texts, model_flops, timed

import layershift
from layershift.encoding.batching import batches_by_length

MODELS = [
    "google-bert/bert-base-uncased",
    "distilbert/distilbert-base-uncased",
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M",
]
LONG = 12  # sentences to a long text
PRODUCTS = ("aten::addmm", "aten::mm", "mkldnn::_linear_pointwise")
POOLINGS = {
    "cls": lambda states, mask: states[:, 0],
    "mean": lambda states, mask: (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True),
    "last": lambda states, mask: states[torch.arange(mask.shape[0]), mask.sum(1) - 1],
}


class Pooled(torch.nn.Module):
    def __init__(self, model, pooling):
        super().__init__()
        self.model, self.pool = model, POOLINGS[pooling]

    def forward(self, ids, mask):
        output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        return torch.stack([self.pool(layer, mask) for layer in output.hidden_states])


def export(model, pooling, path):
    ids, mask = torch.full((2, 8), 100), torch.ones(2, 8, dtype=torch.long)
    mask[1, 4:], model.config.use_cache = 0, False
    axes = {name: {0: "texts", 1: "tokens"} for name in ("ids", "mask")}
    module = Pooled(model, pooling).eval()
    torch.onnx.export(
        module, (ids, mask), path, input_names=list(axes), dynamic_axes=axes, dynamo=False
    )


def onnx_runtime(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Its threads would otherwise go on spinning while the others are timed.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda batch: session.run(None, batch)[0]


def open_vino(path):
    options = {
        "INFERENCE_PRECISION_HINT": "f32",
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
        "ENABLE_HYPER_THREADING": True,
    }
    compiled = openvino.Core().compile_model(path, "CPU", options)
    return lambda batch: compiled(batch)[0]


def run_peer(peer, encoder, texts, batch_size):
    ids = encoder.tokenise(texts).ids
    order, blocks = np.argsort([len(row) for row in ids]), []
    for start in range(0, len(order), batch_size):
        rows = [ids[index] for index in order[start : start + batch_size]]
        mask = np.arange(len(rows[-1])) < np.array([len(row) for row in rows])[:, None]
        padded = np.full(mask.shape, encoder.tokenizer.pad_token_id or 0)
        padded[mask] = np.concatenate(rows)
        blocks.append(peer({"ids": padded, "mask": mask.astype(np.int64)}))
    return np.concatenate(blocks, axis=1)[:, np.argsort(order)]


def share_of_products(encoder, texts):
    """Of the time of one batch of middling texts on one core, that in the linear layers."""
    ids = sorted(encoder.tokenise(texts).ids, key=len, reverse=True)[len(texts) // 3 :]
    batch = [ids[index] for index in next(batches_by_length(ids, 1024))]
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with torch.inference_mode():
        list(encoder._path.layers(batch))  # oneDNN compiles each new shape
        with torch.profiler.profile() as profile:
            seconds, _ = timed(lambda: list(encoder._path.layers(batch)))
    torch.set_num_threads(threads)
    events = (event for event in profile.key_averages() if event.key in PRODUCTS)
    return sum(event.cpu_time_total for event in events) / 1e6 / seconds


def relative_error(found, expected):
    """At the worst layer and text."""
    return (np.linalg.norm(found - expected, axis=2) / np.linalg.norm(expected, axis=2)).max()


def after_a_pause(way):
    time.sleep(0.2)  # for the threads of the way before to fall asleep
    return timed(way)


def benchmark(model_id, kinds, precisions, tokens, rounds):
    encoders = {p: layershift.Encoder(model_id, device="cpu", precision=p) for p in precisions}
    ours, options = encoders["float32"], {"attn_implementation": "eager", "dtype": torch.float32}
    model = transformers.AutoModel.from_pretrained(model_id, **options)
    with tempfile.TemporaryDirectory() as folder:
        export(model, *ours.resolve_poolings(["auto"]), path := f"{folder}/model.onnx")
        peers = {"ONNX Runtime": onnx_runtime(path), "OpenVINO": open_vino(path)}
    for kind, (texts, batch_sizes) in kinds.items():
        lengths = [len(ids) for ids in ours.tokenise(texts).ids]
        count = int(np.searchsorted(np.cumsum(lengths), tokens))
        texts, lengths = texts[:count], lengths[:count]
        ways = {
            (name, size): functools.partial(run_peer, peer, ours, texts, size)
            for name, peer in peers.items()
            for size in batch_sizes
        }
        ways |= {name: functools.partial(own.embed, texts) for name, own in encoders.items()}
        runs = [{name: after_a_pause(way) for name, way in ways.items()} for _ in range(rounds)]
        seconds = {name: min(run[name][0] for run in runs) for name in ways}
        ceiling = model_flops(model, lengths) / matmul_rate()
        print(
            f"{model_id}, {count} {kind} texts: {sum(lengths) / seconds['float32']:.0f} tokens/s, "
            f"{share_of_products(ours, texts):.0%} of the time in linear layers"
        )
        for peer in peers:
            theirs = min(seconds[peer, size] for size in batch_sizes)
            error = relative_error(runs[0]["float32"][1], runs[0][peer, batch_sizes[0]][1])
            ratios = ", ".join(f"{name} × {theirs / seconds[name]:.2f}" for name in encoders)
            print(
                f"  {peer}: {ratios}; ceiling × {theirs / ceiling:.2f}; error {error:.0e}",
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
    cpu = torch.cpu.get_capabilities()
    print(
        f"{cpu['cpu_name']} with {torch.backends.cpu.get_cpu_capability()}, "
        f"{torch.get_num_threads()} threads, ONNX Runtime {onnxruntime.__version__}, "
        f"OpenVINO {openvino.__version__}"
    )
    precisions = ["float32", "bfloat16"] if cpu.get("avx512_bf16") else ["float32"]
    for model_id in given.model:
        kinds = {"short": (short, (8, 32)), "long": (long, (1, 4))}
        benchmark(model_id, kinds, precisions, given.tokens, given.rounds)
