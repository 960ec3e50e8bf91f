rule training_data:
    """An adaptation's datasets, without any text that the study measures or tests on."""
    input:
        corpora=lambda wildcards: corpus_pins(training.corpora_of_adaptation(wildcards.adaptation)),
        measured=MEASURED,
        selections=lambda wildcards: [
            OUT / f"selections/{name}.jsonl"
            for name in training.adaptations[wildcards.adaptation].selections
        ],
    output:
        data=OUT / "training/{adaptation}.json",
        tests=OUT / "training/{adaptation}.tests.json",
        training_data=OUT / "parts/{adaptation}/training_data.csv",
        weak_models=OUT / "parts/{adaptation}/weak_models.csv",
    log:
        OUT / "logs/training_data/{adaptation}.log",
    conda:
        ENVIRONMENT
    params:
        settings=settings(training.data),
        code=code_hash("training_data"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("training_data")


rule adapt:
    """Train one seed of an adaptation into a Hugging Face folder."""
    input:
        pin=lambda wildcards: OUT / f"pins/{training.runs[wildcards.run][0].base}.json",
        data=lambda wildcards: OUT / f"training/{training.runs[wildcards.run][0].name}.json",
    output:
        trained=trained("{run}"),
    log:
        OUT / "logs/adapt/{run}.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.adapt)
    resources:
        **resources_for(costs.adapt),
    params:
        settings=settings(training.adapt),
        code=code_hash("adapt"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("adapt")


rule evaluate:
    """Score a trained model and its base on every dev and test set."""
    input:
        pin=lambda wildcards: OUT / f"pins/{training.runs[wildcards.run][0].base}.json",
        data=lambda wildcards: OUT / f"training/{training.runs[wildcards.run][0].name}.json",
        tests=lambda wildcards: OUT / f"training/{training.runs[wildcards.run][0].name}.tests.json",
        trained=trained("{run}"),
    output:
        adaptation=OUT / "parts/_runs/{run}/adaptation.csv",
        training=OUT / "parts/_runs/{run}/training.csv",
        outcomes=OUT / "parts/_runs/{run}/outcomes.json",
    log:
        OUT / "logs/evaluate/{run}.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.evaluate)
    resources:
        **resources_for(costs.evaluate),
    params:
        settings=settings(training.adapt),
        code=code_hash("evaluate"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("evaluate")


rule differences:
    """An adaptation less its baseline, with intervals."""
    input:
        own=outcomes_of("own"),
        baseline=outcomes_of("baseline"),
    output:
        differences=OUT / "parts/{adaptation}/differences.csv",
    log:
        OUT / "logs/differences/{adaptation}.log",
    conda:
        ENVIRONMENT
    params:
        settings=settings(training.differences),
        code=code_hash("differences"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("differences")
