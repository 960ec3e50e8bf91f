from layershift.adaptation import data
from layershift.adaptation.exclusion import dedup_key
from layershift.assessment.groups import check_groups, shared_groups
from layershift.assessment.labels import check_labelled, check_new
from layershift.corpora import checks
from layershift.corpora.records import account_of
from layershift.disk import write_json, write_rows
from layershift.errors import InputError
from layershift.stages.assessed_texts import AssessedTexts, place_of
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.job import Job


def run(settings: AssessedTexts, job: Job) -> None:
    part, (use, name, dataset) = settings.part, place_of(settings.assessed)
    assert part.reading
    items, account = data.read(part.reading, "", "")
    origins = ", ".join(part.reading.source.origins)
    if any(item.text.pair for item in items):
        raise InputError(f"{origins} holds pairs of texts, which cannot be assessed yet.")
    if is_labelled := settings.assessed == name:
        for item in items:
            if item.text.label is None:
                account.kept -= 1
                account.drop("no_label")
        items = [item for item in items if item.text.label is not None]
    if part.random_texts:
        chosen = set(map(id, data.shuffled(items, settings.seed)[: part.random_texts]))
        items = [item for item in items if id(item) in chosen]
    texts = [item.text for item in items]

    what = f"{origins} (dropped: {account_of(account.dropped)})" if account.dropped else origins
    if not is_labelled:
        check_new(len(texts), what)
        account.unused_labels.clear()  # few of these texts may have a label
    elif account.dropped["no_label"] and not texts:
        raise InputError(f"{origins} has no labels. Set `label_column` or `label_files`.")
    else:
        check_labelled([str(text.label) for text in texts], what)
    groups = [text.group for text in texts]  # a document, or else the record's own text
    numbers = shared_groups(groups, [dedup_key(text.text) for text in texts])
    if is_labelled:
        check_groups(numbers, what)
    pairs = zip(texts, numbers.tolist(), strict=True)
    write_rows(
        job.output("texts"), ({"text": t.text, "source": t.source, "group": n} for t, n in pairs)
    )
    # The labels are filed apart, so that a change to them does not run the model again.
    write_json(job.output("labels"), [text.label for text in texts])
    place = {"use": use, "name": name, "dataset": dataset}
    job.write(DATA_CHECKS, (place | row for row in checks.of_source(account, texts)))
