"""Write what a model will read of a probe's dataset: its words or its texts, without labels."""

from layershift.corpora.annotations import read_sentences
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.stages.job import Job, write_rows
from layershift.study import Source


def run(job: Job) -> None:
    source = Source(**job.settings["source"])
    rows: list[dict[str, object]]
    if job.settings["pooled"]:
        texts = TextStream(source, job.settings["language_model"])
        rows = [{"text": text.text, "source": text.source} for text in texts]
    else:
        rows = [{"words": s.words, "source": s.source} for s in read_sentences(source, task=None)]
    if not rows:
        raise InputError(
            f"{', '.join(source.origins)} holds no text to probe. "
            "Check the file, and its `format`, `where` and `labels`."
        )
    write_rows(job.output("texts"), rows)
