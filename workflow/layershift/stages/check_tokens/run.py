from collections.abc import Iterable, Iterator
from typing import Any

from layershift.corpora.checks import of_tokens
from layershift.disk import read_json, read_rows
from layershift.encoding.loading import load_tokenizer
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.check_tokens import CheckTokens
from layershift.stages.job import Job


def run(settings: CheckTokens, job: Job) -> None:
    pin, rows = read_json(job.input("pin")), []
    tokenizer = load_tokenizer(pin["id"], pin["revision"])
    for (use, name, dataset), examples in _sets(settings, job):
        keys = dict(use=use, name=name, dataset=dataset, model=settings.model)
        limit = settings.adaptations[name] if use == "adaptation" else None
        rows += [keys | row for row in of_tokens(list(map(_text, examples)), tokenizer, limit)]
    job.write(DATA_CHECKS, rows)


def _text(example: dict[str, Any]) -> str:
    text = example.get("text") or " ".join(example["words"])
    return f"{text} {example['pair']}" if example.get("pair") else text


def _sets(settings: CheckTokens, job: Job) -> Iterator[tuple[tuple[str, ...], Iterable[Any]]]:
    for names, path in zip(settings.files.values(), job.inputs["texts"], strict=True):
        yield names, read_rows(path)
    for name, data, tests in zip(
        settings.adaptations, job.inputs["data"], job.inputs["tests"], strict=True
    ):
        for datasets in (*read_json(data)["objectives"].values(), *read_json(tests).values()):
            yield from ((("adaptation", name, k), v) for k, v in datasets.items() if k != "dev")
