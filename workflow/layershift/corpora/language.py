"""The fastText language filter."""

from collections.abc import Callable
from pathlib import Path

import fasttext

from layershift.corpora import catalogue
from layershift.corpora.download import fetch
from layershift.corpora.tweets import own_words
from layershift.errors import InputError, suggest


def language_filter(language: str, model_file: str | None = None) -> Callable[[str], bool]:
    """A test of whether `language` is a text's most likely language."""
    if model_file is None:
        path = fetch(catalogue.entry(catalogue.LANGUAGE_MODEL))[0].path
    else:
        path = Path(model_file).expanduser()
    try:
        model = fasttext.load_model(str(path))
    except ValueError:
        raise InputError(
            f"{path} is not a fastText model. Point `language_model` at a .ftz or .bin file."
        ) from None
    known = sorted(label.removeprefix("__label__") for label in model.get_labels())
    if language not in known:
        raise InputError(f"{path.name} knows no language {language!r}. {suggest(language, known)}")

    def is_in_language(text: str) -> bool:
        words = own_words(text).strip()  # also joins the lines: fastText takes one at a time
        words = words.lower() if words.isupper() else words  # it has seen little text in capitals
        return bool(words) and tuple(model.predict(words)[0]) == (f"__label__{language}",)

    return is_in_language
