from layershift.stages.download import Download
from layershift.stages.embed import Embed
from layershift.stages.embed_shard import EmbedShard, shards
from layershift.stages.join_shards import JoinShards
from layershift.stages.list_samples import ListSamples
from layershift.stages.states import States


rule pin:
    """Fix a model's revision. Only `--forcerun pin` moves a hub model to a newer one."""
    input:
        trained=wiring.each(Pin, lambda job: [] if job.id else [trained(job.model)]),
    output:
        pin=OUT / "pins/{model}.json",
    log:
        OUT / "logs/pin/{model}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **wiring.params(Pin),
    shell:
        COMMAND


rule download:
    """Fetch all models and corpora, for compute nodes that have no network."""
    input:
        pins=PRETRAINED_PINS,
        corpora=[OUT / f"pins/corpora/{job.corpus}.json" for job in plan.jobs(Fetch)],
    log:
        OUT / "logs/download.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **wiring.params(Download),
    shell:
        COMMAND


rule list_samples:
    """What a job that embeds all domains depends on."""
    input:
        texts=SAMPLES,
    output:
        hashes=OUT / "parts/_samples.json",
    log:
        OUT / "logs/list_samples.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **wiring.params(ListSamples),
    shell:
        COMMAND


SHARD = OUT / "parts/_shards/{model}/{domain}.{shard}.h5"
EMBEDDINGS = expand(OUT / "embeddings/{{model}}/{domain}.h5", domain=plan.domains)

if not plan.is_sharded:

    rule embed:
        """One vector per layer for each sampled text."""
        input:
            pin=OUT / "pins/{model}.json",
            texts=OUT / ("parts/_samples.json" if plan.is_batched else "samples/{domain}.jsonl"),
        output:
            vectors=EMBEDDINGS if plan.is_batched else OUT / "embeddings/{model}/{domain}.h5",
        log:
            wiring.log("embed/{model}/{domain}.log"),
        conda:
            ENVIRONMENT
        threads: wiring.threads(Embed)
        resources:
            **wiring.resources(Embed),
        params:
            **wiring.params(Embed),
        shell:
            COMMAND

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
        threads: wiring.threads(EmbedShard)
        resources:
            **wiring.resources(EmbedShard),
        params:
            **wiring.params(EmbedShard),
        shell:
            COMMAND

    rule join_shards:
        """Join a domain's shards into its one file."""
        input:
            shards=lambda wildcards: expand(
                SHARD, shard=shards(plan, wildcards.domain), **wildcards
            ),
        output:
            vectors=OUT / "embeddings/{model}/{domain}.h5",
        log:
            OUT / "logs/embed/{model}/{domain}.log",
        conda:
            ENVIRONMENT
        params:
            **wiring.params(JoinShards),
        shell:
            COMMAND


rule states:
    """What probes read of a dataset: each subword token's states, or each text's vectors."""
    input:
        pin=OUT / "pins/{model}.json",
        texts=OUT / "datasets/{dataset}.jsonl",
    output:
        vectors=OUT / "states/{model}/{dataset}.h5",
    log:
        OUT / "logs/states/{model}/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: wiring.threads(States)
    resources:
        **wiring.resources(States),
    params:
        **wiring.params(States),
    shell:
        COMMAND
