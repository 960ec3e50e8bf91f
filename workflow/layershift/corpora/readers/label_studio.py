"""The tasks of Label Studio's JSON export."""

from typing import Any

from layershift.registry.tasks import TAGGING, TaskName


def as_record(task: Any, wanted: TaskName = "single_label") -> Any:
    """A task's data as its own keys, and its choices under `label` and their field's name.

    For a tagger, `label` has the spans. It is a list with each person's answer, which is empty if
    they marked nothing. Predictions and skipped annotations give none. Any other record stays as
    it is.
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
    of_all: dict[str, Any] = {"label": list(choices.values())} if choices else {}
    if spans and wanted in TAGGING:
        return task["data"] | task | choices | {"label": spans}
    if spans and wanted == "multi_label" and "label" not in task["data"]:
        of_all = of_all or {"label": [[]]}
    return {"label": None} | task["data"] | task | of_all | choices


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
