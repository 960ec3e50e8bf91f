from layershift.adaptation.exclusion import Measured
from layershift.disk import read_rows
from layershift.stages.job import Job
from layershift.stages.measured import Measuring


def run(settings: Measuring, job: Job) -> None:
    sets = (
        ((row for name in files for row in read_rows(job.results / name)), reading)
        for reading, files in settings.sets
    )
    Measured(sets).save(job.output("exclusion"))
