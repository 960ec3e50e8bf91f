import contextlib

from layershift import store
from layershift.corpora import checks
from layershift.errors import InputError
from layershift.probing.classification import probe_texts
from layershift.probing.datasets import account, check_spans, read_examples
from layershift.probing.edges import probe_edges
from layershift.probing.examples import arrange
from layershift.probing.results import Results
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.job import Job
from layershift.stages.probe import PROBE_DATA, PROBE_INTERVALS, PROBES, Probing


def run(settings: Probing, job: Job) -> None:
    probe, seed = settings.config, settings.seed
    try:
        read = {
            name: read_examples(name, reading.source, probe.task, reading.language_model)
            for name, reading in settings.datasets.items()
        }
        examples = {name: dataset.examples for name, dataset in read.items()}
        check_spans(examples)
        datasets = arrange(examples, probe.match_test_size, seed)
        results = Results(datasets, probe.task)
    except InputError as error:
        raise InputError(f"The probe {probe.name!r} cannot run. {error}") from error
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(store.read(path)) for path in job.inputs["states"]]
        files = dict(zip(read, opened, strict=True))
        if probe.task == "classify":
            probe_texts(results, files, settings.poolings, job.progress)
        else:
            probe_edges(probe, results, files, job.progress)
    keys = {"probe": probe.name, "model": settings.model}
    job.write(PROBES, (keys | row for row in results.rows))
    job.write(PROBE_INTERVALS, (keys | row for row in results.interval_rows(seed)))
    dropped = {name: dataset.account.dropped for name, dataset in read.items()}
    job.write(PROBE_DATA, ({"probe": probe.name} | row for row in account(datasets, dropped)))
    job.write(
        DATA_CHECKS,
        (
            {"use": "probe", "name": probe.name, "dataset": name, **row}
            for name, dataset in read.items()
            for row in checks.of_source(dataset.account, dataset.texts)
        ),
    )
