"""The tasks of Label Studio's JSON export."""

from typing import Any


def as_record(task: Any) -> Any:
    """A task's data as its own keys, and its choices or spans under `label` and their field's name.

    Any other record stays as it is. The label is a list with each person's answer. Predictions and
    skipped annotations give none.
    """
    is_task = isinstance(task, dict) and isinstance(task.get("data"), dict)
    if not (is_task and isinstance(task.get("annotations"), list)):
        return task
    choices: dict[str, list[Any]] = {}
    spans = []
    for annotation in _objects(task["annotations"]):
        if annotation.get("was_cancelled"):
            continue
        spans.append(own := list[Any]())
        for result in _objects(annotation.get("result")):
            if isinstance(value := result.get("value"), dict) and "choices" in value:
                choices.setdefault(str(result.get("from_name")), []).append(value["choices"])
            elif isinstance(value, dict) and "start" in value:
                own.append(value)
    has_spans = any(spans) or (spans and "label" not in task["data"])
    of_all = {"label": list(choices.values()) or spans} if choices or has_spans else {}
    return {"label": None} | task["data"] | task | of_all | choices


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
