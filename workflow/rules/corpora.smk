from layershift.stages.sample import Sampling


rule fetch:
    """Download a corpus into the cache, which all studies share."""
    output:
        pin=OUT / "pins/corpora/{corpus}.json",
    log:
        OUT / "logs/fetch/{corpus}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **wiring.params(Fetch),
    shell:
        COMMAND


# Matching lengths ties the domains together, so then one job samples them all.
IS_MATCHED = plan.study.sample.match_length
SAMPLED = plan.domains if IS_MATCHED else ["{domain}"]


rule sample:
    """Draw a domain's splits. The settings hold a hash of each of the user's files."""
    input:
        corpora=wiring.each(Sampling, corpus_pins),
    output:
        texts=[OUT / f"samples/{name}.jsonl" for name in SAMPLED],
        counts=[OUT / f"samples/{name}.counts.json" for name in SAMPLED],
    log:
        OUT / ("logs/sample.log" if IS_MATCHED else "logs/sample/{domain}.log"),
    conda:
        ENVIRONMENT
    resources:
        **wiring.resources(Sampling),
    params:
        **wiring.params(Sampling),
    shell:
        COMMAND


rule probe_dataset:
    """List the words of an annotated dataset, which are all that a model sees of it."""
    input:
        corpora=wiring.each(ProbeDataset, corpus_pins),
    output:
        texts=OUT / "datasets/{dataset}.jsonl",
    log:
        OUT / "logs/probe_dataset/{dataset}.log",
    conda:
        ENVIRONMENT
    params:
        **wiring.params(ProbeDataset),
    shell:
        COMMAND
