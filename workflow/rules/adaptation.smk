from layershift.stages.adapt import Adapt
from layershift.stages.differences import Differences
from layershift.stages.evaluate import Evaluate
from layershift.stages.training_data import TrainingData


rule training_data:
    """An adaptation's datasets, without any text that the study measures or tests on."""
    input:
        corpora=wiring.each(TrainingData, corpus_pins),
        measured=MEASURED,
        selections=lambda wildcards: expand(
            OUT / "selections/{name}.jsonl", name=plan.adaptations[wildcards.adaptation].selections
        ),
        assessments=lambda wildcards: expand(
            OUT / "assessments/{name}/corrected.jsonl",
            name=plan.adaptations[wildcards.adaptation].assessments,
        ),
    output:
        **wiring.parts(TrainingData),
        data=OUT / "training/{adaptation}.json",
        tests=OUT / "training/{adaptation}.tests.json",
    log:
        OUT / "logs/training_data/{adaptation}.log",
    conda:
        ENVIRONMENT
    params:
        **wiring.params(TrainingData),
    shell:
        COMMAND


rule adapt:
    """Train one seed of an adaptation into a Hugging Face folder."""
    input:
        unpack(wiring.each(Adapt, training_inputs)),
    output:
        trained=trained("{run}"),
    log:
        OUT / "logs/adapt/{run}.log",
    conda:
        ENVIRONMENT
    threads: wiring.threads(Adapt)
    resources:
        **wiring.resources(Adapt),
    params:
        **wiring.params(Adapt),
    shell:
        COMMAND


rule evaluate:
    """Score a trained model and its base on every dev and test set."""
    input:
        unpack(wiring.each(Evaluate, training_inputs)),
        tests=wiring.each(Evaluate, lambda job: OUT / f"training/{job.adaptation.name}.tests.json"),
        trained=trained("{run}"),
    output:
        **wiring.parts(Evaluate),
        outcomes=OUT / "parts/_runs/{run}/outcomes.json",
    log:
        OUT / "logs/evaluate/{run}.log",
    conda:
        ENVIRONMENT
    threads: wiring.threads(Evaluate)
    resources:
        **wiring.resources(Evaluate),
    params:
        **wiring.params(Evaluate),
    shell:
        COMMAND


rule differences:
    """An adaptation less its baseline, with intervals."""
    input:
        adapted=wiring.each(Differences, lambda job: outcomes(job.runs)),
        baseline=wiring.each(Differences, lambda job: outcomes(job.baseline_runs)),
    output:
        **wiring.parts(Differences),
    log:
        OUT / "logs/differences/{adaptation}.log",
    conda:
        ENVIRONMENT
    params:
        **wiring.params(Differences),
    shell:
        COMMAND
