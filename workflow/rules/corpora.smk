from layershift.stages.measured import Measuring
from layershift.stages.sample import Sampling, sampled_together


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


# One pass over a source gives all of its slices, and matching lengths ties all domains together.
TOGETHER = sampled_together(plan)
APART = [name for name in plan.domains if name not in TOGETHER]
IS_ONE_JOB = TOGETHER and not APART  # then either rule can run it


rule sample:
    """Draw a domain's splits. The settings hold a hash of each of the user's files."""
    input:
        corpora=wiring.each(Sampling, corpus_pins),
    output:
        **sample_files(TOGETHER if IS_ONE_JOB else ["{domain}"]),
    log:
        OUT / ("logs/sample.log" if IS_ONE_JOB else "logs/sample/{domain}.log"),
    wildcard_constraints:
        domain=one_of(APART),
    conda:
        ENVIRONMENT
    resources:
        **wiring.resources(Sampling),
    params:
        **wiring.params(Sampling),
    shell:
        COMMAND


use rule sample as sample_together with:
    output:
        **sample_files(TOGETHER),
    log:
        OUT / "logs/sample.log",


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


rule measured:
    """The texts that nothing may be trained on, with their records and documents."""
    input:
        corpora=wiring.each(Measuring, corpus_pins),
        texts=wiring.each(Measuring, lambda job: [OUT / n for _, names in job.sets for n in names]),
    output:
        exclusion=MEASURED,
    log:
        OUT / "logs/measured.log",
    conda:
        ENVIRONMENT
    params:
        **wiring.params(Measuring),
    shell:
        COMMAND
