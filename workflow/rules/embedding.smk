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


rule download:
    """Fetch all models and corpora, for compute nodes that have no network."""
    input:
        pins=GIVEN_PINS,
        corpora=corpus_pins(plan.corpora),
    log:
        OUT / "logs/download.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings(plan.download),
        context=context,
        python=PYTHON,
    shell:
        run_stage("download")


SHARD = OUT / "parts/_shards/{model}/{domain}.{shard}.h5"

if len(plan.shards) == 1:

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
        threads: threads_for(costs.embed)
        resources:
            **resources_for(costs.embed),
        params:
            settings=settings(plan.embed),
            code=code_hash("embed"),
            context=context,
            python=PYTHON,
        shell:
            run_stage("embed")

else:

    rule embed_shard:
        """Embed a part of a large sample, so that a failure loses no more than that part."""
        input:
            pin=OUT / "pins/{model}.json",
            texts=OUT / "samples/{domain}.jsonl",
        output:
            vectors=temp(SHARD),
        log:
            OUT / "logs/embed/{model}/{domain}.{shard}.log",
        conda:
            ENVIRONMENT
        threads: threads_for(costs.embed)
        resources:
            **resources_for(costs.embed),
        params:
            settings=settings(plan.embed_shard),
            code=code_hash("embed"),
            context=context,
            python=PYTHON,
        shell:
            run_stage("embed")

    rule join_shards:
        """Join the shards. They are gone afterwards, so this job stands for their settings and code."""
        input:
            shards=expand(SHARD, shard=plan.shards, allow_missing=True),
        output:
            vectors=OUT / "embeddings/{model}/{domain}.h5",
        log:
            OUT / "logs/embed/{model}/{domain}.log",
        conda:
            ENVIRONMENT
        params:
            settings=settings(plan.embed),
            code=code_hash("embed") + code_hash("join_shards"),
            context=context,
            python=PYTHON,
        shell:
            run_stage("join_shards")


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
    threads: threads_for(costs.states)
    resources:
        **resources_for(costs.states),
    params:
        settings=settings(plan.states),
        code=code_hash("states"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("states")
