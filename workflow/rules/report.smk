# For each table, the folders that hold its parts.
PER_DOMAIN = expand("{model}/{domain}", model=MODELS, domain=DOMAINS)
PER_COMPARISON = expand("{model}/{domain}", model=MODELS, domain=DOMAINS[1:])
PER_MODEL = MODELS if DOMAINS else []
PER_PROBE = [f"{m}/_probes/{name}" for name, p in plan.probes.items() for m in study.models_of(p)]
PER_RUN = expand("_runs/{run}", run=training.runs)
PER_SELECTION = expand("_selections/{name}", name=training.selections)
COMPARED = [
    name for name, own in training.adaptations.items() if own.baseline in training.adaptations
]
PARTS = {
    "divergence": PER_DOMAIN,
    "significance": PER_DOMAIN,
    "clustering": PER_COMPARISON,
    "bag_of_words": expand("_words/{domain}", domain=DOMAINS[1:]),
    "projection": PER_MODEL,
    "scale": PER_MODEL,
    "typicality": PER_MODEL,
    "models": PER_MODEL,
    "probes": PER_PROBE,
    "probe_intervals": PER_PROBE,
    "probe_data": PER_PROBE,
    "adaptation": PER_RUN,
    "training": PER_RUN,
    "training_data": list(training.adaptations),
    "differences": COMPARED,
    "weak_models": [
        n for n, own in training.adaptations.items() if any(o.debias for o in own.objectives)
    ],
    "selection_scores": PER_SELECTION,
    "selection_origins": PER_SELECTION,
    "recovery": ["_words", *MODELS] if study.compare_scorers else [],
}
TABLES = {name: OUT / f"tables/{name}.csv" for name, folders in PARTS.items() if folders}


rule tables:
    input:
        **{name: [OUT / f"parts/{part}/{name}.csv" for part in PARTS[name]] for name in TABLES},
    output:
        **TABLES,
    log:
        OUT / "logs/tables.log",
    conda:
        ENVIRONMENT
    params:
        settings=settings(dict),
        code=code_hash("tables"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("tables")


rule report:
    """Judge the paper's claims, word the findings, draw the charts and write the page."""
    input:
        tables=list(TABLES.values()),
        texts=SAMPLES,
        selections=expand(OUT / "selections/{name}.summary.json", name=training.selections),
        counts=expand(OUT / "samples/{domain}.counts.json", domain=DOMAINS),
        pins=expand(OUT / "pins/{model}.json", model=MODELS),
    output:
        page=report(OUT / "report.html", category="Report"),
        findings=OUT / "findings.txt",
        claims=report(OUT / "tables/claims.csv", category="Report"),
        figures=report(directory(OUT / "figures"), patterns=["{name}.png"], category="Figures"),
    log:
        OUT / "logs/report.log",
    conda:
        ENVIRONMENT
    params:
        settings=settings(plan.whole_study),
        code=code_hash("report"),
        context=context,
        python=PYTHON,
    shell:
        run_stage("report")
