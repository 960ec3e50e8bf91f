"""The tasks of an assessment. One with items is also a class in assessment/items/candidates.py."""

from typing import Literal, NamedTuple

TaskName = Literal["single_label", "multi_label", "entities", "word_tags"]


class TaskWords(NamedTuple):
    """What a model of the task `does`, what its `items` are called, and how people write them.

    `label_columns` are those that the command looks for. `share` is a sentence about one class.
    """

    does: str
    label_columns: tuple[str, ...]
    items: str = "labels"
    how_to_write: str = ""
    share: str = ""


TASKS: dict[str, TaskWords] = {
    "single_label": TaskWords("gives one label to a text", ("label",)),
    "multi_label": TaskWords(
        "gives several labels at once",
        ("label", "labels"),
        how_to_write="Write the labels with semicolons between them, or none.",
        share="It gives {} to {} of these texts and to {} of the original ones.",
    ),
    "entities": TaskWords(
        "tags entities",
        ("label", "labels", "ner_tags", "entities", "spans", "tags"),
        "entities",
        "Write the entities as in [Oslo](LOC) [Ada](PER), or none.",
        "It finds {} in {} of these texts and in {} of the original ones.",
    ),
    "word_tags": TaskWords(
        "tags words",
        ("label", "labels", "upos", "pos_tags", "pos", "tags"),
        "tags",
        "Write one tag for each word, with spaces between them.",
        "It gives {} to {} of these words and to {} of the original ones.",
    ),
}
TAGGING: tuple[TaskName, ...] = ("entities", "word_tags")
PROBED_DEPTH = 2 / 3  # of the layer that gives the second opinion of a task with items


def only_for_one_label(what: str, task: str) -> str:
    return f"{what} is for classifiers that give one label to a text, and the task here is {task}."
