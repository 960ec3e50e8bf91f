from layershift.stages.bag_of_words import BagOfWords
from layershift.stages.clustering import Clustering
from layershift.stages.divergence import Divergence
from layershift.stages.explain import Explain
from layershift.stages.geometry import Geometry


rule divergence:
    """A domain against the reference, and against itself for its noise floor."""
    input:
        reference=wiring.each(
            Divergence, lambda job: OUT / f"embeddings/{job.model}/{job.reference}.h5"
        ),
        domain=wiring.of_domains(Divergence, "embeddings/{model}/{domain}.h5"),
    output:
        **wiring.parts(Divergence),
    log:
        wiring.log("divergence/{model}/{domain}.log"),
    priority: 1  # the longest of these jobs
    conda:
        ENVIRONMENT
    threads: wiring.threads(Divergence)
    resources:
        **wiring.resources(Divergence),
    params:
        **wiring.params(Divergence),
    shell:
        COMMAND


rule clustering:
    """How well k-means finds the two domains."""
    input:
        reference=wiring.each(
            Clustering, lambda job: OUT / f"embeddings/{job.model}/{job.reference}.h5"
        ),
        domain=wiring.of_domains(Clustering, "embeddings/{model}/{domain}.h5"),
    output:
        **wiring.parts(Clustering),
    log:
        wiring.log("clustering/{model}/{domain}.log"),
    conda:
        ENVIRONMENT
    resources:
        **wiring.resources(Clustering),
    params:
        **wiring.params(Clustering),
    shell:
        COMMAND


rule geometry:
    """Each layer's PCA, scale and sources of variance, and the most and least typical texts."""
    input:
        texts=SAMPLES,
        domains=EMBEDDINGS,
    output:
        **wiring.parts(Geometry),
    log:
        OUT / "logs/geometry/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        **wiring.resources(Geometry),
    params:
        **wiring.params(Geometry),
    shell:
        COMMAND


rule bag_of_words:
    """How well words alone tell a domain from the reference."""
    input:
        reference=SAMPLES[:1],
        domain=wiring.of_domains(BagOfWords, "samples/{domain}.jsonl"),
    output:
        **wiring.parts(BagOfWords),
    log:
        wiring.log("bag_of_words/{domain}.log"),
    conda:
        ENVIRONMENT
    params:
        **wiring.params(BagOfWords),
    shell:
        COMMAND


rule explain:
    """Each comparison's shift, and the terms, topics and surface features behind it."""
    input:
        pin=OUT / "pins/{model}.json",
        texts=SAMPLES,
        copies=sample_files(plan.domains)["copies"],
        vectors=EMBEDDINGS,
    output:
        **wiring.parts(Explain),
    log:
        OUT / "logs/explain/{model}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: wiring.threads(Explain)
    resources:
        **wiring.resources(Explain),
    params:
        **wiring.params(Explain),
    shell:
        COMMAND
