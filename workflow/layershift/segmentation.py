"""Words in any script. Where a script has no spaces between words, characters stand in for them."""

import itertools
import math
import re

import regex

# A character of the first kind is about a syllable, and one of the second a letter.
_SYLLABIC = r"\p{Han}\p{Hiragana}\p{Katakana}"
_ALPHABETIC = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_SYLLABLE, _LETTER = regex.compile(f"[{_SYLLABIC}ー]"), regex.compile(f"[{_ALPHABETIC}]")
_RUN = regex.compile(f"([{_SYLLABIC}ー]+|[{_ALPHABETIC}]+)")
_BETWEEN_SYLLABLES = regex.compile(f"(?<=[{_SYLLABIC}ー]) (?=[{_SYLLABIC}ー])")
_WORD_OR_MARK = re.compile(r"\w+|[^\w\s]")
_SPACED_LETTERS = regex.compile(
    rf"(?:(?![{_SYLLABIC}{_ALPHABETIC}ー])[\p{{L}}\p{{M}}\p{{N}}]){{2}}"
)
_GRAPHEME = regex.compile(r"\X")
_SYLLABLES_PER_WORD, _LETTERS_PER_WORD = 2, 4
_LONGEST_TEXT = 400  # characters


def count_words(text: str) -> int:
    """Between spaces stands one word, unless it is too long for a word of an unspaced script.

    >>> count_words("it is late"), count_words("我 喜欢 自然语言"), count_words("今天的天气非常好")
    (3, 3, 4)
    """
    if text.isascii() or not _RUN.search(text):
        return len(text.split())
    return sum(map(_words_in, text.split()))


def _words_in(token: str) -> int:
    syllables, letters = len(_SYLLABLE.findall(token)), len(_LETTER.findall(token))
    words = math.ceil(syllables / _SYLLABLES_PER_WORD + letters / _LETTERS_PER_WORD)
    return words if words > 2 else 1


def tokens(text: str, word: "re.Pattern[str]" = _WORD_OR_MARK) -> list[str]:
    """Words and punctuation marks; single syllables; and overlapping pairs of unspaced letters.

    >>> tokens("Don't! 很好 ภาษา")
    ['Don', "'", 't', '!', '很', '好', 'ภา', 'าษ', 'ษา']
    """
    if text.isascii():
        return word.findall(text)
    found: list[str] = []
    for index, part in enumerate(_RUN.split(text)):
        if index % 2 == 0:
            found += word.findall(part)
        elif _LETTER.match(part):
            found += _pairs(_GRAPHEME.findall(part)) or [part]
        else:
            found += list(part)
    return found


def terms(text: str) -> list[str]:
    """For a bag of words: the tokens, and each pair of syllables, which is what most words are.

    >>> terms("so 很好")
    ['so', '很', '好', '很好']
    """
    runs = (run for run in _RUN.findall(text) if _SYLLABLE.match(run))
    return tokens(text) + [pair for run in runs for pair in _pairs(list(run))]


def is_within_word(text: str, position: int) -> bool:
    """Whether letters or digits of a script with spaces stand on both sides of the position.

    >>> is_within_word("Oslo's", 2), is_within_word("Oslo's", 4), is_within_word("北京", 1)
    (True, False, False)
    """
    return position > 0 and bool(_SPACED_LETTERS.match(text, position - 1))


def unspaced(text: str) -> str:
    """Without the spaces between two syllables of such a script."""
    return _BETWEEN_SYLLABLES.sub("", text)


def shortened(text: str, length: int = _LONGEST_TEXT) -> str:
    return f"{text[:length]}…" if len(text) > length else text


def _pairs(characters: list[str]) -> list[str]:
    return [a + b for a, b in itertools.pairwise(characters)]
