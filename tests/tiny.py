"""Made-up texts, and tiny models of each family, for tests that need no download."""

import random
import string

import tokenizers
import torch
import transformers
from tokenizers import models, normalizers, pre_tokenizers, processors, trainers

VOCABULARY = {
    "garden": (
        "gardener rose hedge pond sparrow",
        "waters trims admires plants",
        "green quiet old",
    ),
    "clinic": (
        "nurse dose patient tumour assay",
        "measures treats reduces binds",
        "acute oral low",
    ),
    "chat": ("bro meme vibe stream squad", "luvs spams yeets pings", "sooo lit sus"),
}
NAMES = {"PER": ["Alice", "Ahab"], "LOC": ["Oslo", "Lima"], "ORG": ["NATO", "UNESCO"]}


def tagged(domain, rng):
    nouns, verbs, adjectives = (words.split() for words in VOCABULARY[domain])

    def phrase():
        described = [(rng.choice(adjectives), "ADJ") for _ in range(rng.randrange(3))]
        return [(rng.choice(["the", "a"]), "DET"), *described, (rng.choice(nouns), "NOUN")]

    return [*phrase(), (rng.choice(verbs), "VERB"), *phrase()]


def texts(domain, count, seed=0):
    rng, found = random.Random(seed), {}
    while len(found) < count:
        found[" ".join(word for word, _ in tagged(domain, rng))] = None
    return list(found)


def conllu(domain, count, seed=0):
    """Sentences with UPOS, a named entity, and three mentions of which two corefer."""
    rng, blocks = random.Random(seed), []
    for _ in range(count):
        kind = rng.choice(list(NAMES))
        rows = [(rng.choice(NAMES[kind]), "PROPN", f"Entity=(1)|NER=B-{kind}")]
        rows += [("it", "PRON", "Entity=(1)"), *((*pair, "_") for pair in tagged(domain, rng))]
        rows[-1] = (*rows[-1][:2], "Entity=(2)")
        blocks.append(
            "".join(
                f"{number}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}\n"
                for number, (word, tag, misc) in enumerate(rows, start=1)
            )
        )
    return "\n".join(blocks)


CORPUS = [text for domain in VOCABULARY for text in texts(domain, 50)]
CORPUS += ["abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ go go ok it it"]
# The WordPiece and Unigram trainers number their tokens differently at every call, which would give
# each test run another model. So those two vocabularies are listed, and only BPE is trained.
WORDS = sorted(set(" ".join(CORPUS).lower().split()) - {string.ascii_lowercase})


def _tokenizer(model, pre_tokenizer, template, normalizer=None, trainer=None, **special):
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizer
    if normalizer:
        tokenizer.normalizer = normalizer
    if trainer:
        tokenizer.train_from_iterator(CORPUS, trainer)
    marks = [(mark, tokenizer.token_to_id(mark)) for mark in template.split() if mark != "$A"]
    tokenizer.post_processor = processors.TemplateProcessing(template, special_tokens=marks)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)


def wordpiece():
    roles = ("pad", "unk", "cls", "sep", "mask")
    special = {f"{role}_token": f"[{role.upper()}]" for role in roles}
    letters = [start + letter for start in ("", "##") for letter in string.ascii_lowercase]
    tokens = dict.fromkeys([*special.values(), *letters, *WORDS])
    return _tokenizer(
        models.WordPiece({token: n for n, token in enumerate(tokens)}, unk_token="[UNK]"),
        pre_tokenizers.BertPreTokenizer(),
        "[CLS] $A [SEP]",
        normalizers.BertNormalizer(),
        **special,
    )


def byte_level(template="<s> $A </s>", **special):
    trainer = trainers.BpeTrainer(
        vocab_size=380,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return _tokenizer(models.BPE(), pre_tokenizer, template, trainer=trainer, **special)


def sentencepiece():
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    tokens = [*special.values(), "▁", *string.ascii_letters, *(f"▁{word}" for word in WORDS)]
    model = models.Unigram([(token, -1.0) for token in tokens], unk_id=2)
    return _tokenizer(model, pre_tokenizers.Metaspace(), "$A </s>", **special)


LIMIT = 48
_SIZE = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}
_ENCODER = {**_SIZE, "intermediate_size": 64, "initializer_range": 0.15}
FAMILIES = {
    "bert": (wordpiece, {**_ENCODER, "max_position_embeddings": LIMIT}),
    "roberta": (
        lambda: byte_level(pad_token="<pad>", unk_token="<unk>"),
        {**_ENCODER, "max_position_embeddings": LIMIT + 2},
    ),
    "distilbert": (
        wordpiece,
        {**_SIZE, "hidden_dim": 64, "initializer_range": 0.15, "max_position_embeddings": LIMIT},
    ),
    "electra": (wordpiece, {**_ENCODER, "embedding_size": 16, "max_position_embeddings": LIMIT}),
    "gpt2": (
        lambda: byte_level("$A"),
        {**_SIZE, "n_positions": LIMIT, "bos_token_id": 0, "eos_token_id": 2},
    ),
    "t5": (
        sentencepiece,
        {
            "d_model": 32,
            "d_kv": 8,
            "d_ff": 64,
            "decoder_start_token_id": 0,
            "num_layers": 3,
            "num_heads": 4,
        },
    ),
}
_DECODER = {**_ENCODER, "num_key_value_heads": 2, "head_dim": 8, "max_position_embeddings": LIMIT}
_IDS = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
# Those that only the tests of loading and of the final norm go through.
MORE_FAMILIES = {
    family: (lambda: byte_level("<s> $A", pad_token="<pad>"), sizes | _IDS)
    for family, sizes in {
        "llama": _DECODER,
        "qwen3": _DECODER,
        "gemma3_text": _DECODER,
        "bloom": _SIZE,
        "falcon": _SIZE,
        "opt": {**_SIZE, "ffn_dim": 64, "word_embed_proj_dim": 32},
        "modernbert": {**_ENCODER, "cls_token_id": 0, "sep_token_id": 2},
        "mpnet": _ENCODER,
        "convbert": {**_ENCODER, "embedding_size": 32},
        "mamba": {"hidden_size": 32, "num_hidden_layers": 3, "state_size": 4},
        "deberta-v2": {**_ENCODER, "relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
        "longformer": {**_ENCODER, "attention_window": 4},
        "qwen3_5_text": {**_DECODER, "layer_types": ["linear_attention"] * 2 + ["full_attention"]}
        | {
            f"linear_{name}": 4
            for name in ("key_head_dim", "value_head_dim", "num_key_heads", "num_value_heads")
        },
        "xlnet": {"d_model": 32, "n_layer": 3, "n_head": 4, "d_inner": 64},
    }.items()
}


def build_model(family, folder, **changes):
    make_tokenizer, sizes = (FAMILIES | MORE_FAMILIES)[family]
    tokenizer = make_tokenizer()
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, vocab_size=len(tokenizer), **sizes | changes)
    model = transformers.AutoModel.from_config(config)
    with torch.no_grad():  # fresh biases are 0 and norms 1, which would hide a mix-up of them
        for parameter in model.parameters():
            if parameter.ndim == 1:
                parameter.add_(0.1 * torch.randn_like(parameter))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def build_gemma3(folder):
    """A model of text and images, whose config holds that of its decoder under `text_config`."""
    make_tokenizer, sizes = MORE_FAMILIES["gemma3_text"]
    tokenizer = make_tokenizer()
    config = transformers.Gemma3Config(
        text_config=sizes | {"vocab_size": len(tokenizer), "max_position_embeddings": 2048},
        vision_config=_ENCODER | {"num_hidden_layers": 1, "image_size": 16, "patch_size": 8},
        mm_tokens_per_image=4,
    )
    torch.manual_seed(0)
    transformers.Gemma3ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def build_classifier(family, folder, names=("PLANTS", "HEALTH"), steps=0, **changes):
    """With `steps`, it learns to tell garden from clinic."""
    ids = {name: number for number, name in enumerate(names)}
    build_model(family, folder, id2label=dict(enumerate(names)), label2id=ids, **changes)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    optimiser = torch.optim.Adam(model.parameters(), lr=2e-3)
    for step in range(steps):
        batch = [*texts("garden", 8, 100 + step), *texts("clinic", 8, 100 + step)]
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        optimiser.zero_grad()
        model(**inputs, labels=torch.arange(16) // 8).loss.backward()
        optimiser.step()
    model.save_pretrained(folder)
    return folder


def topics(count, seed=0, slang=0):
    """Texts of garden and clinic in turn, each after some words of chat, and their labels."""
    rng, words = random.Random(seed), " ".join(VOCABULARY["chat"]).split()
    pairs = zip(texts("garden", count // 2, seed), texts("clinic", count // 2, seed), strict=True)
    written = [" ".join([*rng.choices(words, k=slang), text]) for pair in pairs for text in pair]
    return written, ["plants", "health"] * (count // 2)
