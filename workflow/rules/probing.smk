rule probe:
    """Train a probe on each layer of a model, on the source domain only, and test it everywhere."""
    input:
        states=lambda wildcards: [
            OUT / f"states/{wildcards.model}/{dataset}.h5"
            for dataset in plan.datasets_of(wildcards.probe)
        ],
    output:
        probes=OUT / "parts/{model}/_probes/{probe}/probes.csv",
        probe_intervals=OUT / "parts/{model}/_probes/{probe}/probe_intervals.csv",
        probe_data=OUT / "parts/{model}/_probes/{probe}/probe_data.csv",
    log:
        OUT / "logs/probe/{model}/{probe}.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(costs.probe),
    params:
        settings=settings(plan.probe),
        code=code_hash("probe"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("probe")
