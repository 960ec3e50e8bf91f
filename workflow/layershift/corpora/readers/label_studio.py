"""The tasks of Label Studio's JSON export."""

from typing import Any


def as_record(task: Any) -> Any:
    """A task's data as its own keys, and its choices under `label` and their field's name.

    Any other record stays as it is. Predictions and skipped annotations give no label.
    """
    is_task = isinstance(task, dict) and isinstance(task.get("data"), dict)
    if not (is_task and isinstance(task.get("annotations"), list)):
        return task
    choices: dict[str, list[Any]] = {}
    for annotation in _objects(task["annotations"]):
        for result in () if annotation.get("was_cancelled") else _objects(annotation.get("result")):
            if isinstance(value := result.get("value"), dict) and "choices" in value:
                choices.setdefault(str(result.get("from_name")), []).append(value["choices"])
    of_all = {"label": list(choices.values())} if choices else {}
    return {"label": None} | task["data"] | task | of_all | choices


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
