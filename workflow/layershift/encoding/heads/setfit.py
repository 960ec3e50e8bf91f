"""A SetFit model, as the library of that name runs it."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from layershift.encoding.checkpoint import explained
from layershift.encoding.encoder import Encoder
from layershift.encoding.heads.base import not_assessable, other_task
from layershift.errors import InputError

HEAD_FILE = "model_head.pkl"


class SetFitHead:
    pooling = "mean"

    def __init__(self, encoder: Encoder, task: str) -> None:
        name, folder = encoder.model, encoder.pretrained.checkpoint.folder
        if folder is None:
            raise InputError(
                f"{name} is a SetFit model, whose head is a pickle and can run any code. If you "
                f"trust it, run `hf download {name} --local-dir my-model`, and name that folder."
            )
        try:
            from setfit import SetFitModel
        except ImportError:
            raise InputError(f"{name} is a SetFit model. Run: pip install setfit") from None
        with explained(name):
            self._model = SetFitModel.from_pretrained(str(folder), device=str(encoder.device))
        if encoder.max_length < encoder.pretrained.limit:
            self._model.model_body.max_seq_length = encoder.max_length
        head, names = self._model.model_head, self._model.labels
        if not hasattr(head, "predict_proba"):
            raise not_assessable(name, "has a head that gives no probabilities")
        trial = self._model.predict(["trial"], use_labels=False, as_numpy=True)
        self._is_multi_label = trial.ndim > 1
        if task != (own := "multi_label" if self._is_multi_label else "single_label"):
            raise other_task(name, own)
        classes = np.arange(trial.shape[1]) if trial.ndim > 1 else getattr(head, "classes_", None)
        classes = range(head.out_features) if classes is None else classes.tolist()
        self.labels = [str(names[n] if names and isinstance(n, int) else n) for n in classes]

    def logits(self, texts: Sequence[str], last_layer: np.ndarray | None = None) -> np.ndarray:
        found = self._model.predict_proba(list(texts), as_numpy=True, show_progress_bar=False)
        if self._is_multi_label:  # with one head for each class, it gives both sides of each
            found = found[..., -1] if found.ndim > 2 else found
            return logit(found.astype(float).clip(1e-12, 1 - 1e-12)).astype(np.float32)
        return np.log(found.clip(1e-30)).astype(np.float32)
