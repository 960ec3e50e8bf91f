"""From an answer as a service or an LLM words it to the class that it names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from layershift.assessment.logs.log import parsed
from layershift.corpora.labels import label_key

_ANSWER = "label|class|classification|category|answer|intent|topic|sentiment|prediction|output"
_KEY = re.compile(rf"(\w+[ _])?({_ANSWER})", re.IGNORECASE)
_REASONING = re.compile(r"<think>.*?</think>|```(json)?|</?\w+>", re.DOTALL)
_LEAD = re.compile(rf"^([-•]\s|\d+[.)]\s|__label__|\W*{_KEY.pattern}\W*?[:=])", re.IGNORECASE)
_TRAIL = re.compile(r"\n\W*(explanation|reason(ing)?)\b.*|\s\([\d.,%]+\)\W*$", re.I | re.DOTALL)
_AROUND = " \t\r\n\"'`“”‘’«»*_[](){}<>.,;:!。"


def matched(
    answers: Iterable[str], classes: Sequence[str], renamed: Mapping[str, str | None]
) -> dict[str, str | None]:
    """Each answer's class, or None. A class that is only mentioned may be denied, and is no match.

    >>> answers = ["Billing.", "**Label:** late_delivery", '{"topic": "billing"}', "not billing"]
    >>> list(matched(answers, ["billing", "late delivery"], {}).values())
    ['billing', 'late delivery', 'billing', None]
    """
    by_key = {label_key(name): name for name in reversed(classes)}
    names = {
        old: by_key[k] for old, new in renamed.items() if (k := label_key(new or "")) in by_key
    }
    names = {name: name for name in classes} | names
    by_key = {label_key(name): own for name, own in names.items()} | by_key
    loose: dict[str, set[str]] = {}
    for name, own in names.items():
        loose.setdefault(_loose_key(name), set()).add(own)
    unique = {key: own.pop() for key, own in loose.items() if key and len(own) == 1}
    return {
        answer: names.get(answer) or by_key.get(label_key(answer)) or unique.get(_loose_key(answer))
        for answer in answers
    }


def _loose_key(answer: str) -> str:
    answer = _REASONING.sub("", answer).strip()
    answer = _inside(parsed(answer) or answer)
    bare = _LEAD.sub("", _TRAIL.sub("", answer)).strip(_AROUND)
    return label_key(re.sub(r"(?<=[^\W\d])[_-](?=\w)", " ", label_key(bare)))


def _inside(value: Any) -> str:
    """The only item of a list or an object, or else an object's only key that names an answer."""
    if isinstance(value, dict):
        value = [own for key, own in value.items() if len(value) == 1 or _KEY.fullmatch(str(key))]
    if isinstance(value, list):
        return _inside(value[0]) if len(value) == 1 else ""
    return str(value)
