"""Naming the exact model behind an id: a commit on the hub, or the hash of a folder."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
from huggingface_hub import errors

from layershift.errors import InputError
from layershift.hashing import folder_hash

ADAPTER_CONFIG = "adapter_config.json"


class Base(NamedTuple):
    """The model that an adapter says it was trained on."""

    id: str
    revision: str | None


def resolve_revision(model_id: str, revision: str | None = None) -> str:
    """That of an adapter is its own, a plus sign, and its base's."""
    own, of_base = split_revision(revision)
    own = _own_revision(model_id, own)
    if (base := base_of(model_id, own)) is None:
        return own
    try:
        return f"{own}+{resolve_revision(base.id, of_base or base.revision)}"
    except InputError as error:
        raise InputError(
            f"{model_id} is an adapter, and its {ADAPTER_CONFIG} names its base model under "
            f"`base_model_name_or_path`. {error}"
        ) from None


def split_revision(revision: str | None) -> tuple[str | None, str | None]:
    both = re.fullmatch(r"([0-9a-f]{40,64})\+(.+)", revision or "")
    return (both[1], both[2]) if both else (revision, None)


def base_of(model_id: str, commit: str | None) -> Base | None:
    """None unless the model is an adapter."""
    if (config := read_json(model_id, commit, ADAPTER_CONFIG)) is None:
        return None
    folder = Path(model_id).expanduser()
    if any(folder.glob("model*.safetensors")) or any(folder.glob("pytorch_model*.bin")):
        raise InputError(
            f"The folder {model_id} holds both a whole model and an adapter, which may already be "
            "merged into it. Move the adapter's files to a folder of their own."
        )
    if not (base := config.get("base_model_name_or_path")):
        raise InputError(
            f"The adapter {model_id} names no base model. "
            f"Set `base_model_name_or_path` in its {ADAPTER_CONFIG}."
        )
    if base == model_id or Path(base).expanduser().resolve() == folder.resolve():
        raise InputError(
            f"The adapter {model_id} names itself as its base model. "
            f"Correct `base_model_name_or_path` in its {ADAPTER_CONFIG}."
        )
    return Base(base, config.get("revision"))


def file_of(model_id: str, commit: str | None, name: str) -> Path | None:
    """A file of the model, or None if it has none of that name."""
    path = Path(model_id).expanduser() / name
    if not Path(model_id).expanduser().is_dir():
        try:
            path = Path(huggingface_hub.hf_hub_download(model_id, name, revision=commit))
        except errors.EntryNotFoundError:  # also offline, where the cache lacks it
            return None
    return path if path.is_file() else None


def read_json(model_id: str, commit: str | None, name: str) -> Any:
    """None if the model has no such file."""
    path = file_of(model_id, commit, name)
    try:
        return json.loads(path.read_bytes()) if path else None
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Fix it.") from None


def _own_revision(model_id: str, revision: str | None) -> str:
    folder = Path(model_id).expanduser()
    if folder.is_dir():
        if not any((folder / name).is_file() for name in ("config.json", ADAPTER_CONFIG)):
            raise InputError(
                f"The folder {model_id} has no config.json, so it is no Hugging Face model. "
                "Name the folder that `save_pretrained` wrote."
            )
        return folder_hash(folder)
    try:
        return huggingface_hub.resolve_revision(model_id, revision=revision).resolved
    except errors.RevisionNotFoundError:
        problem = f"has no revision {revision!r}. Check `revision`, or remove it"
    except errors.HFValidationError:
        problem = (
            f"is neither a folder nor a hub id. Check the path, which starts from {Path.cwd()}"
        )
    except (errors.HfHubHTTPError, errors.RevisionResolutionError) as error:
        problem = _UNKNOWN if _was_refused(error) else _UNREACHABLE
        if not _was_refused(error):  # the library turns to its cache for a 500, but not for a 429
            with contextlib.suppress(errors.RevisionResolutionError):
                return huggingface_hub.resolve_revision(
                    model_id, revision=revision, local_files_only=True
                ).resolved
    raise InputError(f"The model {model_id!r} {problem}.")


_UNKNOWN = (
    "is no folder here, and the Hugging Face hub does not offer it. Check the id; for a private "
    "or gated model, log in with `hf auth login`"
)
_UNREACHABLE = (
    "is not in the cache, and the Hugging Face hub is busy or cannot be reached. Check the network "
    "and run again, or give the path of a folder that holds the model"
)


def _was_refused(error: BaseException | None) -> bool:
    if isinstance(error, errors.HfHubHTTPError):
        return error.response.status_code in (401, 403, 404)
    return error is not None and _was_refused(error.__cause__)
