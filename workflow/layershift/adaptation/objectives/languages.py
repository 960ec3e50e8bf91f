"""Telling a multilingual translation model's tokenizer which languages an objective is in."""

from typing import Any

from layershift.config import Objective
from layershift.errors import InputError, suggest


class Languages:
    """Objectives share the tokenizer, so each chooses its own before every batch."""

    def __init__(self, tokenizer: Any, model_id: str) -> None:
        self._tokenizer, self._id = tokenizer, model_id
        self.are_marked = hasattr(tokenizer, "src_lang")  # mBART, M2M100 and NLLB
        self._saved = [getattr(tokenizer, side, None) for side in ("src_lang", "tgt_lang")]

    def choose(self, objective: Objective) -> None:
        source, target = objective.source_language, objective.target_language
        if not self.are_marked:
            if source or target:
                raise InputError(
                    f"The tokenizer of {self._id} has no language tokens. Remove `source_language` "
                    "and `target_language`; T5 is told its task by `prefix`."
                )
            return
        self._tokenizer.src_lang = self._known("source_language", source or self._saved[0])
        if objective.kind == "seq2seq":
            self._tokenizer.tgt_lang = self._known("target_language", target or self._saved[1])

    def _known(self, key: str, code: str | None) -> str:
        """An unknown code would silently become the unknown token."""
        tokenizer = self._tokenizer
        codes = getattr(tokenizer, "lang_code_to_id", None) or tokenizer.added_tokens_encoder
        if code is None or code not in codes:
            languages = [name for name in codes if not name.startswith("<")]
            fault = f"has no language {code!r}" if code else "writes many languages"
            raise InputError(f"{self._id} {fault}. Set `{key}`. {suggest(code or '', languages)}")
        return code
