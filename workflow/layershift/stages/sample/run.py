from layershift.corpora.sampling import sample_domains
from layershift.corpora.texts import TextStream
from layershift.disk import write_json, write_rows
from layershift.segmentation import count_words
from layershift.stages.job import Job
from layershift.stages.sample import Sampling


def run(settings: Sampling, job: Job) -> None:
    streams = {
        name: TextStream(reading.source, reading.language_model)
        for name, reading in settings.domains.items()
    }
    samples = sample_domains(streams, settings.sample, settings.seed, job.progress).values()
    for sample, path, counts in zip(
        samples, job.outputs["texts"], job.outputs["counts"], strict=True
    ):
        texts = [(split, text) for split, members in enumerate(sample.splits) for text in members]
        # Documents get numbers: their names may be customers' or the text itself.
        numbers = {group: n for n, group in enumerate(dict.fromkeys(t.group for _, t in texts))}
        write_rows(
            path,
            (
                {"text": text.text, "split": split, "source": text.source}
                | ({"group": numbers[text.group]} if settings.sample.by_group else {})
                for split, text in texts
            ),
        )
        write_json(
            counts,
            {
                "read": sample.pool.read,
                "dropped": dict(sorted(sample.pool.dropped.items())),
                "duplicates_are_exact": sample.pool.duplicates_are_exact,
                "in_language": sample.pool.account.kept,
                "unused_labels": sorted(sample.pool.account.unused_labels),
                "sampled": len(texts),
                "documents": len(numbers),
                "mean_words": sum(count_words(text.text) for _, text in texts) / len(texts),
            },
        )
