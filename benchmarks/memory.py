"""Peak memory of loading a model and embedding with it, beside the size of its weights.

    python benchmarks/memory.py [--layers N]

The model has Llama's architecture and random weights, stored in bfloat16 as large models are.
A model of one narrow layer gives what the libraries take by themselves.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import measure

BUILD = """
import sys, torch, transformers
folder, layers, hidden = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M")
config = transformers.LlamaConfig(
    vocab_size=len(tokenizer), num_hidden_layers=layers, hidden_size=hidden,
    intermediate_size=hidden * 11 // 4, num_attention_heads=hidden // 64,
)
model = transformers.AutoModel.from_config(config, dtype=torch.bfloat16)
model.save_pretrained(folder), tokenizer.save_pretrained(folder)
open(folder + "/count", "w").write(str(model.num_parameters()))
"""
EMBED = """
import sys, layershift
encoder = layershift.Encoder(sys.argv[1], precision=sys.argv[2], device="cpu")
encoder.embed([f"The tide came in over the salt flats at {n} that night." for n in range(8)])
"""


def peaks(layers, hidden):
    """The number of weights, and the megabytes in each precision."""
    with tempfile.TemporaryDirectory() as folder:
        measure(sys.executable, "-c", BUILD, folder, layers, hidden)
        count = int(Path(folder, "count").read_text())
        precisions = ("float32", "bfloat16")
        return count, [
            measure(sys.executable, "-c", EMBED, folder, p).megabytes for p in precisions
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=22, help="of width 2,048")
    (_, floors), (count, found) = peaks(1, 64), peaks(parser.parse_args().layers, 2048)
    print(f"{count / 1e9:.2f} billion weights")
    for size, floor, peak in zip((4, 2), floors, found, strict=True):
        weights = size * count / 1e6
        print(
            f"{size} bytes each: weights {weights:,.0f} MB, libraries {floor:,.0f} MB, "
            f"peak {peak:,.0f} MB, or {(peak - floor) / weights:.2f} times the weights beyond them"
        )
