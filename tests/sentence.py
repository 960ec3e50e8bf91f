"""Tiny models that sentence-transformers itself has saved."""

from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

PROMPTS = {"query": "the nurse measures ", "document": "the pond "}


def build(base, folder, mode="cls", with_dense=False, include_prompt=True, default_prompt=None):
    parts = [
        modules.Transformer(str(base)),
        modules.Pooling(32, mode, include_prompt=include_prompt),
    ]
    parts += [modules.Dense(32, 8), modules.Normalize()] if with_dense else []
    model = SentenceTransformer(
        modules=parts, prompts=PROMPTS, default_prompt_name=default_prompt, device="cpu"
    )
    model.save(str(folder), create_model_card=False)
    return model
