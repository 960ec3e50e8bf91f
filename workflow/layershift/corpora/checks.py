"""Measuring what may be wrong with a source's texts. The report decides what is worth a warning."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import regex
from sklearn.feature_extraction.text import HashingVectorizer

from layershift import segmentation
from layershift.corpora.account import KEPT, Account, Doubt
from layershift.corpora.records import Text
from layershift.corpora.tweets import normalise_tweet, own_words
from layershift.errors import suggest

# Each has `check`, and `count` of `total`; as the check needs, a `label` and a `detail`.
Rows = Iterator[dict[str, Any]]

MOST_TEXTS = 1000  # that are looked at, where a share is all that is wanted
# What the user asked to leave out, and what never was a text.
_NO_LOSS = frozenset(
    (
        *(KEPT, "where", "dropped_label", "measured_or_tested", "blank", "heading", "boilerplate"),
        *("annotation", "above_header", "footer", "repeated_header", "no_abstract"),
    )
)
_CODE = re.compile(r"[={}|\\]|</?\w|\w>|[\w)\]][(\[]|[^\W\d]_\w|^_+$|\w\.\w+\.\w+\(|\);|::|\":|^:$")
_TAGGED = re.compile(r"\w/[A-Z]{2,5}$")
_MARKUP_OR_LOG = re.compile(r"<\w.*</\w+>$|\W?\d{4}-\d\d-\d\d[ T]\d\d:\d\d", re.DOTALL)
_LETTER = regex.compile(r"[\p{L}\p{M}]")
_SIMILAR = 0.85  # cosine


def of_source(account: Account, texts: Sequence[Text]) -> Rows:
    if account.kept:  # of annotated words, only labels are dropped, and on purpose
        yield from dropped(account.dropped + Counter({KEPT: account.kept}))
        for label, outcomes in sorted(account.by_label.items()):
            yield from ({"label": label, **row} for row in dropped(outcomes, account.dropped))
        yield from not_prose(texts)
    yield from doubts(account.doubts)
    for label in sorted(account.unused_labels):
        detail = suggest(label, sorted(account.labels_as_read))
        yield {"check": "unused_label", "label": label, "detail": detail}


def of_sample(texts: Sequence[Text]) -> Rows:
    yield from not_prose(texts)
    yield from near_duplicates(texts)


def doubts(found: Mapping[str, Doubt]) -> Rows:
    """`label` is the kind, and `detail` lists the places."""
    for kind, doubt in sorted(found.items()):
        yield {"check": "doubt", "label": kind, "detail": doubt.listed(), "count": doubt.rows}


def dropped(outcomes: Counter[str], reasons: Counter[str] | None = None) -> Rows:
    """For each reason, its part of the texts that the user wanted."""
    lost = [reason for reason in reasons or outcomes if reason not in _NO_LOSS]
    total = outcomes[KEPT] + sum(outcomes[reason] for reason in lost)
    for reason in sorted(lost):
        yield {"check": "dropped", "detail": reason, "count": outcomes[reason], "total": total}


def not_prose(texts: Sequence[Text]) -> Rows:
    """`detail` is the place of an example."""
    looked_at = spread(texts)
    found = [text for text in looked_at if not looks_like_prose(text.text)]
    place = found[0].source if found else ""
    yield {"check": "not_prose", "detail": place, "count": len(found), "total": len(looked_at)}


def looks_like_prose(text: str) -> bool:
    """Not if it is an element, a log's line, mostly digits and signs, or a quarter code.

    >>> looks_like_prose("See https://a.org/?x=1, @my_friend!")
    True
    >>> looks_like_prose("for row in read(path):")
    False
    """
    words = own_words(normalise_tweet(text)).split()
    characters = "".join(words)
    if _MARKUP_OR_LOG.match(text) or 2 * len(_LETTER.findall(characters)) < len(characters):
        return False
    like_code = sum(
        bool(_CODE.search(word) or _TAGGED.search(word)) for word in words if word[0] != "#"
    )
    return 4 * like_code < max(1, segmentation.count_words(" ".join(words)))


def near_duplicates(texts: Sequence[Text]) -> Rows:
    """The texts that have a near copy in another document, by their words and pairs of words."""
    vectors = HashingVectorizer(
        preprocessor=lambda text: re.sub(r"\d+", "0", text.casefold()),
        tokenizer=segmentation.tokens,
        token_pattern=None,
        ngram_range=(1, 2),
        binary=True,
        alternate_sign=False,
    ).transform(text.text for text in texts)
    groups = np.unique([text.group for text in texts], return_inverse=True)[1]
    rows, found = np.array(spread(range(len(texts)))), []
    for block in np.array_split(rows, 1 + len(rows) // 100):
        is_near = (vectors[block] @ vectors.T).toarray() >= _SIMILAR
        found += list(block[(is_near & (groups[block, None] != groups)).any(axis=1)])
    place = texts[found[0]].source if found else ""
    yield {"check": "near_duplicates", "detail": place, "count": len(found), "total": len(rows)}


def of_tokens(texts: Sequence[str], tokenizer: Any, limit: int | None = None) -> Rows:
    """The unknown tokens, and with a `limit` the texts that have more tokens than that.

    Every text counts alike: one in an unknown script without spaces is a single token.
    """
    encoded = tokenizer(list(spread(texts)), add_special_tokens=False, verbose=False)["input_ids"]
    unknown, total = tokenizer.unk_token_id, len(encoded)
    count = sum(ids.count(unknown) / len(ids) for ids in encoded if ids)
    yield {"check": "unknown_tokens", "count": round(count), "total": total}
    if limit:
        limit = min(limit, tokenizer.model_max_length)
        cut = sum(len(ids) + tokenizer.num_special_tokens_to_add() > limit for ids in encoded)
        yield {"check": "truncated", "detail": str(limit), "count": cut, "total": total}


def spread(items: Sequence[Any]) -> Sequence[Any]:
    """At most `MOST_TEXTS`, from all over."""
    return items[:: 1 + (len(items) - 1) // MOST_TEXTS] if items else items
