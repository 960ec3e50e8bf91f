from collections.abc import Iterator

import numpy as np

from layershift.corpora.sampling import Pool, cut_pools, draw, largest_size
from layershift.corpora.splitting import Splitter
from layershift.corpora.texts import TextStream
from layershift.disk import write_json, write_rows
from layershift.segmentation import count_words
from layershift.stages.job import Job
from layershift.stages.sample import Sampling


def run(settings: Sampling, job: Job) -> None:
    sizes = {each.domain: each.size for slices in settings.slices.values() for each in slices}
    pools = dict(_pools(settings, job))
    for name in () if settings.sample.match_length else pools.keys() - sizes.keys():
        sizes[name] = largest_size(pools[name], settings.sample)
    samples = cut_pools(pools, settings.sample, sizes).values()
    outputs = (job.outputs[name] for name in ("texts", "counts", "copies"))
    for sample, path, counts, copies in zip(samples, *outputs, strict=True):
        np.save(copies, sample.copies)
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
                "doubts": sample.pool.account.doubts,
                "sampled": len(texts),
                "documents": len(numbers),
                "mean_words": sum(count_words(text.text) for _, text in texts) / len(texts),
            },
        )


def _pools(settings: Sampling, job: Job) -> Iterator[tuple[str, Pool]]:
    how = (settings.sample, settings.seed, job.progress)
    for name, reading in settings.domains.items():
        if name not in settings.split_by:
            yield name, draw(name, TextStream(reading.source, reading.language_model), *how)
            continue
        splitter = Splitter(name, reading, settings.split_by[name])
        splitter.check_unchanged(pools := splitter.pools(*how), settings.slices[name])
        yield from ((each.domain, pools[each.value]) for each in settings.slices[name] if each.size)
