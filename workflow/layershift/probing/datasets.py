"""Reading a probe's datasets, and an account of what is in them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from layershift.config import Source
from layershift.corpora.account import Account
from layershift.corpora.annotations import read_sentences
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.probing.examples import Example, Examples, from_sentences
from layershift.probing.scores import Row


class Read(NamedTuple):
    """`account` counts dropped targets by label, or dropped texts by reason."""

    examples: Examples
    account: Account
    texts: list[Text]  # none of annotated words


def read_examples(name: str, source: Source, task: str, language_model: str | None) -> Read:
    if task == "classify":
        stream = TextStream(source, language_model)
        texts = list(stream)
        read = Read(Examples(name, list(_labelled_texts(texts))), stream.account, texts)
    else:
        counted = Account(source.labels)
        read = Read(from_sentences(name, read_sentences(source, task, counted)), counted, [])
    if not read.examples.label_counts():
        raise InputError(
            f"{', '.join(source.origins)} has no labels for the task {task!r}. "
            "Check the probe's `task`, and the source's `format`, `tags` and `labels`."
        )
    return read


def _labelled_texts(texts: list[Text]) -> Iterator[Example]:
    for number, text in enumerate(texts):
        if text.label is None:
            raise InputError(
                f"{text.source}: this text has no label. Set `label_column`; if it is set, "
                "fill in the label or remove the row."
            )
        yield Example(number, (), text.text, (text.label,), text.text, text.group)


def check_spans(datasets: Mapping[str, Examples]) -> None:
    if len({len(item.spans) for examples in datasets.values() for item in examples.items}) > 1:
        raise InputError(
            "Some of this probe's targets have one span and some two. Make a probe for each kind."
        )


def account(datasets: Mapping[str, Examples], dropped: Mapping[str, Counter[str]]) -> Iterator[Row]:
    """Each dataset's targets by label: seen in training, unseen there, or dropped."""
    known = datasets["train"].label_counts()
    trained_on = {item.text for item in datasets["train"].items}
    for name, examples in datasets.items():
        texts = [examples.items[sentence[0]].text for sentence in examples.by_sentence()]
        repeated = 0 if name == "train" else sum(text in trained_on for text in texts)
        keys = dict(dataset=name, sentences=len(texts), also_in_train=repeated, size=len(examples))
        for label, count in sorted(examples.label_counts().items()):
            status = "seen" if label in known else "unseen"
            yield keys | {"label": label, "status": status, "targets": count}
        for label, count in sorted(dropped.get(name, {}).items()):
            yield keys | {"label": label, "status": "dropped", "targets": count}
