"""When two texts are the same text."""

import functools
import re
import unicodedata

from layershift.corpora.tweets import normalise_tweet, without_placeholders

_RETWEETED = re.compile(r"^(RT (@USER ?:?|:) *)+")


@functools.lru_cache(maxsize=64)  # a record's sentences come one after another
def dedup_key(text: str) -> str:
    """What makes two texts the same, however they are cased, spaced, retweeted or normalised."""
    plain = without_placeholders(_RETWEETED.sub("", normalise_tweet(text)))
    return "".join(unicodedata.normalize("NFC", plain).casefold().split())
