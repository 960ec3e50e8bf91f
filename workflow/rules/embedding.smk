rule pin:
    """Fix a model's revision. Only `--forcerun pin` moves a hub model to a newer one."""
    input:
        trained=lambda w: [trained(w.model)] if w.model in training.adaptations else [],
    output:
        pin=OUT / "pins/{model}.json",
    log:
        OUT / "logs/pin/{model}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings(plan.pin),
        context=context,
        python=PYTHON,
    shell:
        run_stage("pin")


rule embed:
    """One vector per layer for each sampled text."""
    input:
        pin=OUT / "pins/{model}.json",
        texts=OUT / "samples/{domain}.jsonl",
    output:
        vectors=OUT / "embeddings/{model}/{domain}.h5",
    log:
        OUT / "logs/embed/{model}/{domain}.log",
    conda:
        ENVIRONMENT
    threads: HALF_THE_CORES
    params:
        settings=settings(plan.embed),
        code=code_hash("embed"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("embed")


rule states:
    """What probes read of a dataset: each sub-word piece's states, or each text's vectors."""
    input:
        pin=OUT / "pins/{model}.json",
        texts=OUT / "datasets/{dataset}.jsonl",
    output:
        vectors=OUT / "states/{model}/{dataset}.h5",
    log:
        OUT / "logs/states/{model}/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: HALF_THE_CORES
    params:
        settings=settings(plan.states),
        code=code_hash("states"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("states")
