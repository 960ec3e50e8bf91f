rule divergence:
    """A domain against the reference, and against itself for its noise floor."""
    input:
        reference=lambda wildcards: OUT / f"embeddings/{wildcards.model}/{DOMAINS[0]}.h5",
        domain=OUT / "embeddings/{model}/{domain}.h5",
    output:
        divergence=OUT / "parts/{model}/{domain}/divergence.csv",
        significance=OUT / "parts/{model}/{domain}/significance.csv",
    log:
        OUT / "logs/divergence/{model}/{domain}.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.divergence)
    resources:
        **resources_for(costs.divergence),
    params:
        settings=settings(plan.divergence),
        code=code_hash("divergence"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("divergence")


rule clustering:
    """How well k-means finds the two domains."""
    input:
        reference=lambda wildcards: OUT / f"embeddings/{wildcards.model}/{DOMAINS[0]}.h5",
        domain=OUT / "embeddings/{model}/{domain}.h5",
    output:
        clustering=OUT / "parts/{model}/{domain}/clustering.csv",
    log:
        OUT / "logs/clustering/{model}/{domain}.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(costs.analysis),
    params:
        settings=settings(plan.comparison),
        code=code_hash("clustering"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("clustering")


rule geometry:
    """Each layer's PCA and activation scale, and each domain's most and least typical texts."""
    input:
        domains=expand(OUT / "embeddings/{{model}}/{domain}.h5", domain=DOMAINS),
    output:
        projection=OUT / "parts/{model}/projection.csv",
        scale=OUT / "parts/{model}/scale.csv",
        typicality=OUT / "parts/{model}/typicality.csv",
        models=OUT / "parts/{model}/models.csv",
    log:
        OUT / "logs/geometry/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(costs.analysis),
    params:
        settings=settings(plan.geometry),
        code=code_hash("geometry"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("geometry")


rule baseline:
    """How well words alone tell a domain from the reference."""
    input:
        reference=lambda wildcards: OUT / f"samples/{DOMAINS[0]}.jsonl",
        domain=OUT / "samples/{domain}.jsonl",
    output:
        bag_of_words=OUT / "parts/_words/{domain}/bag_of_words.csv",
    log:
        OUT / "logs/baseline/{domain}.log",
    conda:
        ENVIRONMENT
    params:
        settings=settings(plan.baseline),
        code=code_hash("baseline"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("baseline")
