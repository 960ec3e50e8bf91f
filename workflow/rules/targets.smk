from layershift.stages.encoding import Encoding

# These selections wait for vectors or for a trained model, and so does all training on them.
LATE = {
    job.selection for job in plan.jobs(Select) if job.clustered or job.model in plan.adaptations
}
RESULTS = [
    *(OUT / name for name in ("report.html", "findings.txt", "findings.json")),
    *([OUT / "figures"] if plan.study.report.figures else []),
    OUT / "tables/claims.csv",
    *TABLES.values(),
    *SAMPLES,
    *sorted({OUT / job.file for job in plan.all_jobs() if isinstance(job, Encoding)}),
    *expand(OUT / "selections/{name}.jsonl", name=plan.selections),
    *expand(OUT / "assessments/{name}/corrected.jsonl", name=plan.assessments),
    *map(trained, plan.runs),
]


rule prepare:
    """All that models read. Built in a run of its own, what comes out unchanged costs nothing."""
    input:
        SAMPLES,
        expand(OUT / "datasets/{dataset}.jsonl", dataset=DATASETS),
        expand(OUT / "assessed/{name}.jsonl", name=ASSESSED),
        [
            OUT / f"training/{name}.json"
            for name, adaptation in plan.adaptations.items()
            if LATE.isdisjoint(adaptation.selections) and not adaptation.assessments
        ],
        PRETRAINED_PINS,


rule prepare_training:
    """Likewise the training data that rests on a model's vectors."""
    input:
        expand(OUT / "training/{adaptation}.json", adaptation=plan.adaptations),
