"""The domains that `split_by` makes of a source, which Snakemake must know before any job runs."""

import json
import os

from layershift.config import Sample, SplitBy, Study
from layershift.corpora.reading import Reading, Slice
from layershift.disk import remembered
from layershift.errors import InputError
from layershift.hashing import digest, file_hash
from layershift.locations import MIRROR_VARIABLE, PACKAGE


def slices_of(
    study: Study, name: str, reading: Reading, split_by: SplitBy, sample: Sample | None = None
) -> list[Slice]:
    """The source is read once for each content and settings, and the answer is kept."""

    def read() -> str:
        from layershift.corpora.splitting import find_slices  # the readers take a while to import

        os.environ.update({MIRROR_VARIABLE: study.mirror} if study.mirror else {})
        return json.dumps(find_slices(name, reading, split_by, sample, study.seed))

    settings = [each.model_dump(mode="json") for each in (reading, split_by, sample) if each]
    code = [file_hash(path) for path in sorted(PACKAGE.glob("corpora/**/*.py"))]
    key = digest([name, study.seed, settings, code])
    return [Slice(*values) for values in json.loads(remembered(f"slices/{key}", read))]


def too_few_slices(name: str, slices: list[Slice], sample: Sample | None = None) -> InputError:
    largest = sorted(slices, key=lambda each: -each.usable)[:3]
    found = ", ".join(
        f"{repr(p.value) if p.value else 'no value'} has {p.usable:,}" for p in largest
    )
    kept = sum(each.size > 0 for each in slices)
    if sample and (sample.match_length or sample.by_group):
        fix = "Lower `sample.size`, or turn off `match_length` and `by_group`"
    else:
        fix = "For dates, choose a `period` that gives several; or lower `min_texts`"
    return InputError(
        f"`split_by` makes too few domains of {name}: {kept} of its {len(slices):,} values "
        f"or periods can be used ({'distinct ' if sample else ''}texts: {found or 'none'}). "
        f"{fix}, or split by another column."
    )
