from layershift.disk import write_json
from layershift.hashing import file_hash
from layershift.stages.job import Job
from layershift.stages.list_samples import ListSamples


def run(settings: ListSamples, job: Job) -> None:
    write_json(job.output("hashes"), {path.stem: file_hash(path) for path in job.inputs["texts"]})
