from collections.abc import Iterator
from typing import Any

from layershift.corpora.checks import spread
from layershift.disk import read_json, read_rows
from layershift.encoding.loading import load_tokenizer
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.check_tokens import CheckTokens
from layershift.stages.job import Job


def run(settings: CheckTokens, job: Job) -> None:
    pin, rows = read_json(job.input("pin")), []
    tokenizer = load_tokenizer(pin["id"], pin["revision"])
    for names, examples in _sets(settings, job):
        texts = [row.get("text") or " ".join(row["words"]) for row in spread(examples)]
        encoded = tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        unknown = sum(ids.count(tokenizer.unk_token_id) for ids in encoded)
        rows.append(
            dict(zip(("use", "name", "dataset"), names, strict=True))
            | {"model": settings.model, "check": "unknown_tokens"}
            | {"count": unknown, "total": sum(map(len, encoded))}
        )
    job.write(DATA_CHECKS, rows)


def _sets(settings: CheckTokens, job: Job) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    for names, path in zip(settings.files.values(), job.inputs["texts"], strict=True):
        yield names, list(read_rows(path))
    for name, data, tests in zip(
        settings.adaptations, job.inputs["data"], job.inputs["tests"], strict=True
    ):
        for datasets in (*read_json(data)["objectives"].values(), *read_json(tests).values()):
            yield from ((("adaptation", name, k), v) for k, v in datasets.items() if k != "dev")
