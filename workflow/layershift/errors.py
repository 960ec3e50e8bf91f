"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the cause (file and line, where there is one) and the fix."""


def suggest(wrong: str, valid: Iterable[str]) -> str:
    """Point from a wrong name to the nearest valid one, or else list them.

    >>> suggest("sise", ["size", "splits"])
    "Did you mean 'size'?"
    """
    names = list(valid)
    folded = {name.casefold(): name for name in reversed(names)}
    if nearest := difflib.get_close_matches(wrong.casefold(), folded, n=1):
        return f"Did you mean {folded[nearest[0]]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There is none to choose from."
