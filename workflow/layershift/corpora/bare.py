"""Text as bare words, so that the way a corpus was cased and tokenised gives nothing away."""

import unicodedata

import regex

from layershift.corpora.tweets import own_words

_BRACKET = regex.compile(r"-[lr][rsc]b-")  # as the Penn Treebank spells them
_CLITIC = regex.compile(r" (?=n ?'t\b|'(?:s|t|d|m|re|ve|ll)\b)")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"  # here each character counts as a word
WORD = regex.compile(rf"{_UNSPACED}|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+", regex.V1)


def bare_words(text: str) -> str:
    """Lower case, without punctuation, emoji names and the placeholders of tweets.

    >>> bare_words("@USER I don’t (really) mind!"), bare_words("i do n't -lrb- really -rrb- mind")
    ('i dont really mind', 'i dont really mind')
    """
    text = unicodedata.normalize("NFC", own_words(text)).lower().replace("’", "'")
    return " ".join(WORD.findall(_CLITIC.sub("", _BRACKET.sub(" ", text)).replace("'", "")))
