from layershift.assessment.ranking import rankings
from layershift.assessment.tables import RANKING
from layershift.stages.assess import opinions
from layershift.stages.job import Job
from layershift.stages.rank import Rank


def run(settings: Rank, job: Job) -> None:
    stored = map(opinions.load, job.inputs["opinions"])
    job.write(RANKING, rankings(dict(zip(settings.rivals, stored, strict=True)), settings.domains))
