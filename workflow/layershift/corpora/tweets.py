"""Tweet normalisation, after BERTweet (Nguyen et al. 2020)."""

import html
import re

import emoji

from layershift.errors import InputError

# Only entities with their semicolon: html.unescape alone would make "this¬" of "this&not".
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w*);")
_NOT_IN_A_LINK = r"\s\u2e80-\ud7ff\uff00-\uffef"  # East Asian text follows a link with no space
_URL = re.compile(
    r"(?:https?://t\.co|\bpic\.twitter\.com)/(?:(?!https?://)[a-z0-9])*…?"
    rf"""|(?:https?://|\bwww\.(?=\w+[-.]\w))[^{_NOT_IN_A_LINK}]*[^{_NOT_IN_A_LINK}.,;:!?'")\]”’]"""
    r"|\bhttps?(?::/{0,2})?…",  # what a cut tweet leaves of a link
    re.IGNORECASE,
)
_MENTION = re.compile(r"(?<![A-Za-z0-9_])(?:[@＠][A-Za-z0-9_]+)+")
_PLACEHOLDER = re.compile(r"@USER|HTTPURL")
_EMOJI_NAME = re.compile(r"(?<!\S):[^\s:]+:(?!\S)")
_RETWEET = re.compile(r"\s*RT\s+[@＠]")


def normalise_tweet(text: str) -> str:
    """Decode HTML entities, mask mentions and links, and spell out emoji.

    Args:
        text: One tweet.

    Example:
        >>> normalise_tweet("@bob_1 see https://t.co/x &amp; mail a@b.org 👍")
        '@USER see HTTPURL & mail a@b.org :thumbs_up:'
    """
    if not isinstance(text, str):
        raise InputError(f"A tweet is a string, and this is {text!r}. Remove or convert it.")
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if not text.isascii():
        text = emoji.replace_emoji(text, lambda found, data: f" {data.get('en', found)} ")
    text = _URL.sub(lambda url: _spaced("HTTPURL", url), text)
    return " ".join(_MENTION.sub("@USER", text).split())


def _spaced(placeholder: str, match: re.Match[str]) -> str:
    """The placeholder, set off from any word that touches it."""
    start, end = match.span()
    before, after = match.string[max(0, start - 1) : start], match.string[end : end + 1]
    left = " " if before.isalnum() else ""
    right = " " if after.isalnum() or after in ("#", "@") else ""
    return left + placeholder + right


def is_retweet(text: str) -> bool:
    return _RETWEET.match(text) is not None


def without_placeholders(tweet: str) -> str:
    return " ".join(_PLACEHOLDER.sub("", tweet).split())


def own_words(tweet: str) -> str:
    """A normalised tweet less all that the normaliser wrote, which would pass for English."""
    return _EMOJI_NAME.sub("", without_placeholders(tweet))
