rule select:
    """Rank a pool by how much each text is like a target, and keep the best."""
    input:
        corpora=lambda wildcards: corpus_pins(training.corpora_of_selection(wildcards.selection)),
        measured=MEASURED,
        pin=pin_of_selection,
        clustering=clustering_for_layer,
    output:
        texts=OUT / "selections/{selection}.jsonl",
        summary=OUT / "selections/{selection}.summary.json",
        selection_scores=OUT / "parts/_selections/{selection}/selection_scores.csv",
        selection_origins=OUT / "parts/_selections/{selection}/selection_origins.csv",
    log:
        OUT / "logs/select/{selection}.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.select)
    resources:
        **resources_for(costs.select),
    params:
        settings=settings(training.select),
        code=code_hash("select"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("select")


rule recovery:
    """How well each scorer finds each domain among the others. `_words` stands for no model."""
    input:
        texts=SAMPLES,
        vectors=lambda wildcards: [
            OUT / f"embeddings/{wildcards.reader}/{domain}.h5"
            for domain in DOMAINS
            if wildcards.reader in MODELS
        ],
    output:
        recovery=OUT / "parts/{reader}/recovery.csv",
    log:
        OUT / "logs/recovery/{reader}.log",
    wildcard_constraints:
        reader=one_of([*MODELS, "_words"]),
    conda:
        ENVIRONMENT
    resources:
        **resources_for(costs.analysis),
    params:
        settings=settings(plan.recovery),
        code=code_hash("recovery"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("recovery")
