from layershift.stages.recovery import NO_MODEL, Recovery
from layershift.stages.select import Select


rule select:
    """Rank a pool by how much each text is like a target, and keep the best."""
    input:
        corpora=wiring.each(Select, corpus_pins),
        measured=MEASURED,
        pin=wiring.each(Select, lambda job: [OUT / f"pins/{job.model}.json"] if job.model else []),
        clustering=wiring.each(Select, clustering_parts),
    output:
        **wiring.parts(Select),
        texts=OUT / "selections/{selection}.jsonl",
        summary=OUT / "selections/{selection}.summary.json",
    log:
        OUT / "logs/select/{selection}.log",
    conda:
        ENVIRONMENT
    threads: wiring.threads(Select)
    resources:
        **wiring.resources(Select),
    params:
        **wiring.params(Select),
    shell:
        COMMAND


rule recovery:
    """How well each scorer finds each domain among the others."""
    input:
        texts=SAMPLES,
        vectors=wiring.each(
            Recovery,
            lambda job: [
                OUT / f"embeddings/{job.reader}/{domain}.h5"
                for domain in plan.domains
                if job.reader != NO_MODEL
            ],
        ),
    output:
        **wiring.parts(Recovery),
    log:
        OUT / "logs/recovery/{reader}.log",
    wildcard_constraints:
        reader=one_of([*plan.models, NO_MODEL]),
    conda:
        ENVIRONMENT
    resources:
        **wiring.resources(Recovery),
    params:
        **wiring.params(Recovery),
    shell:
        COMMAND
