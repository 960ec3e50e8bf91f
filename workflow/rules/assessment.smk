from layershift.stages.assess import Assess
from layershift.stages.assessed_texts import AssessedTexts
from layershift.stages.assessed_vectors import AssessedVectors


rule assessed_texts:
    """Read an assessment's labelled texts, or one of its new domains."""
    input:
        corpora=wiring.each(AssessedTexts, corpus_pins),
    output:
        **wiring.parts(AssessedTexts),
        texts=OUT / "assessed/{assessed}.jsonl",
        labels=OUT / "assessed/{assessed}.labels.json",
    log:
        OUT / "logs/assessed_texts/{assessed}.log",
    conda:
        ENVIRONMENT
    params:
        **wiring.params(AssessedTexts),
    shell:
        COMMAND


rule assessed_vectors:
    """One pass of the model, for its head and all of its layers."""
    input:
        pin=OUT / "pins/{model}.json",
        texts=OUT / "assessed/{assessed}.jsonl",
    output:
        vectors=OUT / "assessed/{model}/{assessed}.h5",
    log:
        OUT / "logs/assessed_vectors/{model}/{assessed}.log",
    conda:
        ENVIRONMENT
    threads: wiring.threads(AssessedVectors)
    resources:
        **wiring.resources(AssessedVectors),
    params:
        **wiring.params(AssessedVectors),
    shell:
        COMMAND


rule assess:
    """Estimate a classifier's scores on new texts, rank its errors and correct its labels."""
    input:
        texts=wiring.each(Assess, lambda job: [OUT / f"assessed/{n}.jsonl" for n in job.assessed]),
        labels=wiring.each(
            Assess, lambda job: [OUT / f"assessed/{n}.labels.json" for n in job.assessed]
        ),
        vectors=wiring.each(
            Assess, lambda job: [OUT / f"assessed/{job.model}/{n}.h5" for n in job.assessed]
        ),
        training=wiring.each(
            Assess, lambda job: [OUT / f"training/{name}.json" for name in job.trained_by]
        ),
    output:
        **wiring.parts(Assess),
        corrected=OUT / "assessments/{assessment}/corrected.jsonl",
    log:
        OUT / "logs/assess/{assessment}.log",
    conda:
        ENVIRONMENT
    resources:
        **wiring.resources(Assess),
    params:
        **wiring.params(Assess),
    shell:
        COMMAND
