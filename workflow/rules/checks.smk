from layershift.stages.check_sample import CheckSample
from layershift.stages.check_tokens import CheckTokens


rule check_sample:
    """What was dropped of a domain, and whether its sample is prose and free of near copies."""
    input:
        texts=wiring.of_domains(CheckSample, "samples/{domain}.jsonl"),
        counts=wiring.of_domains(CheckSample, "samples/{domain}.counts.json"),
    output:
        **wiring.parts(CheckSample),
    log:
        wiring.log("check_sample/{domain}.log"),
    conda:
        ENVIRONMENT
    params:
        **wiring.params(CheckSample),
    shell:
        COMMAND


rule check_tokens:
    """How much of each set of texts a model's tokenizer does not know."""
    input:
        pin=OUT / "pins/{model}.json",
        texts=wiring.each(CheckTokens, lambda job: [OUT / name for name in job.files]),
        data=wiring.each(
            CheckTokens, lambda job: [OUT / f"training/{a}.json" for a in job.adaptations]
        ),
        tests=wiring.each(
            CheckTokens, lambda job: [OUT / f"training/{a}.tests.json" for a in job.adaptations]
        ),
    output:
        **wiring.parts(CheckTokens),
    log:
        OUT / "logs/check_tokens/{model}.log",
    conda:
        ENVIRONMENT
    params:
        **wiring.params(CheckTokens),
    shell:
        COMMAND
