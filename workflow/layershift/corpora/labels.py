"""When two labels name the same class."""

import re


def label_key(label: str) -> str:
    """LABEL_1 is what transformers calls a class that nobody named, and pandas makes 1.0 of 1.

    >>> [label_key(label) for label in ("Very  Good", "LABEL_1", "1.0")]
    ['very good', '1', '1']
    """
    return re.sub(r"^(?:label_)?(-?\d+)(?:\.0)?$", r"\1", " ".join(label.split()).casefold())
