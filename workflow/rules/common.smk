from layershift.locations import workflow_root
from layershift.runtime import hooks
from layershift.runtime.rules import COMMAND, Rules, one_of
from layershift.stages.fetch import Fetch
from layershift.stages.pin import Pin, helper_pin
from layershift.stages.probe_dataset import ProbeDataset

plan = hooks.plan_of(config, workflow)
wiring = Rules(plan, workflow)

OUT = plan.results
ENVIRONMENT = str(workflow_root() / "envs" / "layershift.yaml")
SAMPLES = expand(OUT / "samples/{domain}.jsonl", domain=plan.domains)
DATASETS = [job.dataset for job in plan.jobs(ProbeDataset)]
PRETRAINED_PINS = [OUT / f"pins/{job.model}.json" for job in plan.jobs(Pin) if job.id]
MEASURED = OUT / "parts/_measured.json"


def corpus_pins(job):
    return [OUT / f"pins/corpora/{name}.json" for name in job.corpora]


def sample_files(domains):
    return {
        "texts": [OUT / f"samples/{name}.jsonl" for name in domains],
        "counts": [OUT / f"samples/{name}.counts.json" for name in domains],
        "copies": [OUT / f"parts/_words/{name}/copies.npy" for name in domains],
    }


def assessed_files(names):
    return {
        "texts": [OUT / f"assessed/{name}.jsonl" for name in names],
        "labels": [OUT / f"assessed/{name}.labels.json" for name in names],
        "logged": [OUT / f"parts/_logged/{name}.json" for name in names],
    }


def assessed_vectors_of(job):
    return [OUT / f"assessed/{job.model}/{name}.h5" for name in job.assessed]


def clustering_parts(job):
    pattern = plan.of_jobs("parts/{model}/{domain}/clustering.csv")
    return sorted({OUT / pattern.format(model=job.model, domain=d) for d in job.clustered})


def trained(run):
    """The file that stands for a trained model. Snakemake never deletes the folder around it."""
    return OUT / "models" / run / "training.json"


def training_inputs(job):
    adaptation = job.adaptation
    return {
        "pin": OUT / f"pins/{adaptation.base}.json",
        "helpers": [OUT / f"pins/{helper_pin(name)}.json" for name in adaptation.helpers],
        "data": OUT / f"training/{adaptation.name}.json",
    }


def outcomes(runs):
    return expand(OUT / "parts/_runs/{run}/outcomes.json", run=runs)


wildcard_constraints:
    model=one_of(job.model for job in plan.jobs(Pin)),
    domain=one_of(plan.domains),
    corpus=one_of(job.corpus for job in plan.jobs(Fetch)),
    probe=one_of(plan.probes),
    dataset=one_of(DATASETS),
    adaptation=one_of(plan.adaptations),
    selection=one_of(plan.selections),
    assessment=one_of(plan.assessments),
    assessed=one_of(plan.assessed),
    shard=r"\d+",
    run=one_of(plan.runs),
    retrained=one_of(plan.retrained),
