"""How far bfloat16 moves the divergences from float32's, at the worst layer.

python benchmarks/precision.py [--model ID ...] [--texts N]
"""

import argparse

import transformers
from embedding import CORPORA, MODELS, mixed_texts

import layershift

MEASURES = ["coral", "cmd", "mk_mmd"]


def divergences(model, precision, texts):
    encoder, step = layershift.Encoder(model, device="cpu", precision=precision), len(CORPORA)
    pooled = encoder.pool(encoder.tokenise(texts).ids, ["cls", "mean"])
    return {
        (measure, pooling, layer, domain): layershift.divergence(
            vectors[layer, ::step], vectors[layer, first::step], measure=measure
        )
        for measure in MEASURES
        for pooling, vectors in pooled.items()
        for layer in range(1, len(vectors))  # layer 0 is in float32 either way
        for first, domain in enumerate(CORPORA[1:], start=1)
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", nargs="+", default=MODELS)
    parser.add_argument("--texts", type=int, default=200, help="of each of three corpora")
    given = parser.parse_args()
    transformers.logging.disable_progress_bar()
    texts = mixed_texts(given.texts * len(CORPORA))
    for model in given.model:
        exact, rough = (divergences(model, own, texts) for own in ("float32", "bfloat16"))
        errors = {key: abs(rough[key] / exact[key] - 1) for key in exact}
        for measure in MEASURES:
            worst = max((key for key in errors if key[0] == measure), key=errors.get)
            print(f"{model}: {errors[worst]:.2%} at", *worst, flush=True)
