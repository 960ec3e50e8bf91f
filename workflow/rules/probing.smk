from layershift.stages.probe import Probing
from layershift.stages.probe_dataset import datasets_of


rule probe:
    """Train a probe on each layer of a model, on the source domain only, and test it everywhere."""
    input:
        states=wiring.each(
            Probing,
            lambda job: [
                OUT / f"states/{job.model}/{dataset.name}.h5"
                for dataset in datasets_of(job.config).values()
            ],
        ),
    output:
        **wiring.parts(Probing),
    log:
        OUT / "logs/probe/{model}/{probe}.log",
    conda:
        ENVIRONMENT
    resources:
        **wiring.resources(Probing),
    params:
        **wiring.params(Probing),
    shell:
        COMMAND
