from layershift.stages.assess import Assess
from layershift.stages.assessed_shift import AssessedShift
from layershift.stages.assessed_texts import AssessedTexts
from layershift.stages.assessed_vectors import AssessedVectors
from layershift.stages.rank import Rank
from layershift.stages.retrain import Retrain

SLICES = [name for name, each in plan.assessed.items() if each.size]
BATCH = plan.assessed_together


rule assessed_texts:
    """Read an assessment's labelled texts, or one of its new domains."""
    input:
        corpora=wiring.each(AssessedTexts, corpus_pins),
    output:
        **wiring.parts(AssessedTexts),
        **assessed_files(["{assessed}"]),
    log:
        OUT / "logs/assessed_texts/{assessed}.log",
    wildcard_constraints:
        assessed=one_of(name for name in plan.assessed if name not in SLICES),
    conda:
        ENVIRONMENT
    params:
        **wiring.params(AssessedTexts),
    shell:
        COMMAND


# One pass over a source gives all of its slices.
use rule assessed_texts as assessed_texts_together with:
    output:
        **assessed_files(SLICES),
        data_checks=OUT / "parts/_assessed/_all/data_checks.csv",
    log:
        OUT / "logs/assessed_texts.log",


rule assessed_vectors:
    """One pass of the model, for its head and all of its layers."""
    input:
        pin=OUT / "pins/{model}.json",
        texts=OUT / "assessed/{assessed}.jsonl",
    output:
        vectors=OUT / "assessed/{model}/{assessed}.h5",
    log:
        OUT / "logs/assessed_vectors/{model}/{assessed}.log",
    wildcard_constraints:
        assessed=one_of(name for name in plan.assessed if name not in BATCH),
    priority: 1  # domains of the same source can take these vectors
    conda:
        ENVIRONMENT
    threads: wiring.threads(AssessedVectors)
    resources:
        **wiring.resources(AssessedVectors),
    params:
        **wiring.params(AssessedVectors),
    shell:
        COMMAND


# Many small periods share one job, which loads the model once.
if BATCH:

    use rule list_samples as list_assessed_texts with:
        input:
            texts=assessed_files(BATCH)["texts"],
        output:
            hashes=OUT / "parts/_assessed_texts.json",
        log:
            OUT / "logs/list_assessed_texts.log",

    use rule assessed_vectors as batched_assessed_vectors with:
        input:
            pin=OUT / "pins/{model}.json",
            texts=OUT / "parts/_assessed_texts.json",
        output:
            vectors=expand(OUT / "assessed/{{model}}/{name}.h5", name=BATCH),
        log:
            OUT / "logs/assessed_vectors/{model}/_all.log",


rule assess:
    """Estimate a classifier's scores on new texts, rank its errors and correct its labels."""
    input:
        unpack(wiring.each(Assess, lambda job: assessed_files(job.assessed))),
        vectors=wiring.each(Assess, assessed_vectors_of),
        training=wiring.each(
            Assess, lambda job: [OUT / f"training/{name}.json" for name in job.trained_by]
        ),
    output:
        **wiring.parts(Assess),
        corrected=OUT / "assessments/{assessment}/corrected.jsonl",
        training=OUT / "parts/_assessments/{assessment}/training.json",
        opinions=OUT / "parts/_assessments/{assessment}/opinions.npz",
    log:
        OUT / "logs/assess/{assessment}.log",
    conda:
        ENVIRONMENT
    threads: wiring.threads(Assess)
    resources:
        **wiring.resources(Assess),
    params:
        **wiring.params(Assess),
    shell:
        COMMAND


rule rank:
    """Rank the classifiers that are assessed on the same texts."""
    input:
        opinions=wiring.each(
            Rank, lambda job: [OUT / f"parts/_assessments/{n}/opinions.npz" for n in job.rivals]
        ),
    output:
        **wiring.parts(Rank),
    log:
        OUT / "logs/rank/{assessment}.log",
    conda:
        ENVIRONMENT
    params:
        **wiring.params(Rank),
    shell:
        COMMAND


rule retrain:
    """Train an assessment's corrected model, and test it beside the classifier."""
    input:
        pin=wiring.each(Retrain, lambda job: OUT / f"pins/{job.model}.json"),
        data=wiring.each(
            Retrain, lambda job: OUT / f"parts/_assessments/{job.assessment}/training.json"
        ),
    output:
        **wiring.parts(Retrain),
        trained=trained("{retrained}"),
    log:
        OUT / "logs/retrain/{retrained}.log",
    conda:
        ENVIRONMENT
    threads: wiring.threads(Retrain)
    resources:
        **wiring.resources(Retrain),
    params:
        **wiring.params(Retrain),
    shell:
        COMMAND


rule assessed_shift:
    """In a study without domains: how the new texts differ from the labelled ones."""
    input:
        pin=wiring.each(AssessedShift, lambda job: OUT / f"pins/{job.model}.json"),
        texts=wiring.each(AssessedShift, lambda job: assessed_files(job.assessed)["texts"]),
        vectors=wiring.each(AssessedShift, assessed_vectors_of),
    output:
        **wiring.parts(AssessedShift),
    log:
        OUT / "logs/assessed_shift/{assessment}.log",
    conda:
        ENVIRONMENT
    threads: wiring.threads(AssessedShift)
    resources:
        **wiring.resources(AssessedShift),
    params:
        **wiring.params(AssessedShift),
    shell:
        COMMAND
