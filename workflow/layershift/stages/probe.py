"""Train and test one probe on every layer of one model."""

import contextlib

from layershift import store
from layershift.errors import InputError
from layershift.probing.classification import probe_texts
from layershift.probing.datasets import account, check_spans, read_examples
from layershift.probing.edges import probe_edges
from layershift.probing.examples import arrange
from layershift.probing.results import Results
from layershift.stages.job import Job
from layershift.study import Probe, Source
from layershift.tables import write_table


def run(job: Job) -> None:
    probe, seed = Probe(**job.settings["probe"]), job.settings["seed"]
    read, dropped = {}, {}
    try:
        for dataset in job.settings["datasets"]:
            name, source = dataset["name"], Source(**dataset["source"])
            read[name], dropped[name] = read_examples(
                name, source, probe.task, dataset["language_model"]
            )
        check_spans(read)
        datasets = arrange(read, probe.match_test_size, seed)
        results = Results(datasets, probe.task)
    except InputError as error:
        raise InputError(f"The probe {probe.name!r} cannot run. {error}") from error
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(store.read(path)) for path in job.inputs["states"]]
        files = dict(zip(read, opened, strict=True))
        if probe.task == "classify":
            probe_texts(results, files, job.progress)
        else:
            probe_edges(probe, results, files, job.progress)
    keys = {"probe": probe.name, "model": job.settings["model"]}
    write_table(job.output("probes"), (keys | row for row in results.rows))
    write_table(job.output("probe_intervals"), (keys | row for row in results.interval_rows(seed)))
    write_table(job.output("probe_data"), (keys | row for row in account(datasets, dropped)))
