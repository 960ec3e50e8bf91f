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
        settings=settings(plan.fetch),
        context=context,
        python=PYTHON,
    shell:
        run_stage("fetch")


# Matching lengths ties the domains together, so then one job samples them all.
SAMPLED = DOMAINS if study.sample.match_length else ["{domain}"]


rule sample:
    """Draw a domain's splits. The settings hold a hash of each of the user's files."""
    input:
        corpora=lambda wildcards: corpus_pins(plan.corpora_of_domains(wildcards.get("domain"))),
    output:
        texts=[OUT / f"samples/{name}.jsonl" for name in SAMPLED],
        counts=[OUT / f"samples/{name}.counts.json" for name in SAMPLED],
    log:
        OUT / ("logs/sample.log" if study.sample.match_length else "logs/sample/{domain}.log"),
    conda:
        ENVIRONMENT
    resources:
        **resources_for(costs.reading),
    params:
        settings=settings(plan.sample),
        code=code_hash("sample"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("sample")


rule words:
    """List the words of an annotated dataset, which are all that a model sees of it."""
    input:
        corpora=lambda wildcards: corpus_pins(plan.corpora_of_dataset(wildcards.dataset)),
    output:
        texts=OUT / "datasets/{dataset}.jsonl",
    log:
        OUT / "logs/words/{dataset}.log",
    conda:
        ENVIRONMENT
    params:
        settings=settings(plan.words),
        code=code_hash("words"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("words")


rule prepare:
    """All that models read. Built in a run of its own, what comes out unchanged costs nothing."""
    input:
        SAMPLES,
        expand(OUT / "datasets/{dataset}.jsonl", dataset=plan.datasets),
        expand(OUT / "training/{adaptation}.json", adaptation=training.adaptations),
        GIVEN_PINS,
