from layershift.corpora.annotations import read_sentences
from layershift.corpora.texts import TextStream
from layershift.disk import write_rows
from layershift.errors import InputError
from layershift.stages.job import Job
from layershift.stages.probe_dataset import ProbeDataset


def run(settings: ProbeDataset, job: Job) -> None:
    source = settings.reading.source
    rows: list[dict[str, object]]
    if settings.pooled:
        texts = TextStream(source, settings.reading.language_model)
        rows = [{"text": text.text, "source": text.source} for text in texts]
    else:
        rows = [{"words": s.words, "source": s.source} for s in read_sentences(source, task=None)]
    if not rows:
        raise InputError(
            f"{', '.join(source.origins)} holds no text to probe. "
            "Check the file, and its `format`, `where` and `labels`."
        )
    write_rows(job.output("texts"), rows)
