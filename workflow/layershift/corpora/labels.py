"""When two labels name the same class, and how labelling tools write labels."""

import ast
import contextlib
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

NO_CLASS_FITS = re.compile(r"none(.of.(these|them|the.above))?|no.class|out.of.scope|oos")
_ELEMENT = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\d+(?:\.\d*)?""")
_UNSURE = re.compile(
    r"[\W_]+|x+|nan|null|#?n/?a|n\.a\.|unsure|not sure|unclear|unknown|ambiguous|no idea|idk|dunno"
    r"|tbd|todo|skip(ped)?|(cannot|can ?not|can['’]?t)[ _](tell|say)|(do not|don['’]?t)[ _]know"
)


def label_key(label: str) -> str:
    """LABEL_1 is what transformers calls a class that nobody named, and pandas makes 1.0 of 1.

    >>> [label_key(label) for label in ("Very  Good", "LABEL_1", "1.0")]
    ['very good', '1', '1']
    """
    return re.sub(r"^(?:label_)?(-?\d+)(?:\.0)?$", r"\1", " ".join(label.split()).casefold())


def is_unsure(answer: str) -> bool:
    """Whether it says that the label cannot be told. An empty list says that there is none."""
    return not answer.startswith(("[]", "[[")) and bool(_UNSURE.fullmatch(label_key(answer)))


def labels_in(cell: str) -> list[str]:
    """The distinct labels in a list as doccano writes it, or in Label Studio's choices.

    >>> [labels_in(cell) for cell in ("['a']", "[]", '{"choices": ["a", "b"]}', "[a]")]
    [['a'], [], ['a', 'b'], ['[a]']]
    """
    if not cell.startswith(("[", "{")):
        return [cell]
    with contextlib.suppress(KeyError, RecursionError):
        if (value := literal(cell)) is not None:
            return list(dict.fromkeys(filter(None, _flattened(value))))
    return [cell]


def literal(cell: str) -> Any:
    """A list or an object as JSON, Python or NumPy spells it, and else None.

    >>> literal('["a", true]'), literal("['a', 1]"), literal("['a' 'b']"), literal("[0 1]")
    (['a', True], ['a', 1], ['a', 'b'], [0, 1])
    """
    if "[" in cell and _ELEMENT.sub("", cell).split() in (["[", "]"], ["[]"]):
        cell = f"[{', '.join(_ELEMENT.findall(cell))}]"
    for parse in (json.loads, ast.literal_eval) if cell.startswith(("[", "{")) else ():
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(cell)
    return None


def unwrapped(cell: str) -> str | None:
    """The cell's one label, or None if it has none. A cell with several stays as it is."""
    labels = labels_in(cell)
    return cell if labels[1:] else next(iter(labels), None)


def has_several(cell: str, keys: Collection[str]) -> bool:
    """doccano's CSV joins labels with #. Class names have it too, so each part must be in `keys`.

    >>> has_several("a#B", {"a", "b"}), has_several("food#quality", {"food#quality", "food"})
    (True, False)
    """
    parts = cell.split("#")
    return len(labels_in(cell)) > 1 or (
        parts != [cell] and all(label_key(p) in keys for p in parts)
    )


def _flattened(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _flattened(value["choices"])
    elif isinstance(value, list):
        yield from (label for item in value for label in _flattened(item))
    else:
        yield str(value).strip()
