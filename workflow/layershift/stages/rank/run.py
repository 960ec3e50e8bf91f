from layershift.assessment.ranking import rankings
from layershift.assessment.tables import RANKING
from layershift.stages.assess import opinions
from layershift.stages.job import Job
from layershift.stages.rank import Rank


def run(settings: Rank, job: Job) -> None:
    stored = (opinions.load(path, settings.task) for path in job.inputs["opinions"])
    by_name = dict(zip(settings.rivals, stored, strict=True))
    job.write(RANKING, rankings(by_name, settings.domains, settings.task))
