from layershift.stages.embed import shared_vectors
from layershift.stages.encoding import files_of_vectors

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
    *(OUT / name for name in files_of_vectors(plan)),
    *expand(OUT / "selections/{name}.jsonl", name=plan.selections),
    *expand(OUT / "assessments/{name}/corrected.jsonl", name=plan.assessments),
    *map(trained, [*plan.runs, *plan.retrained]),
]


rule prepare:
    """All that models read. Built in a run of its own, what comes out unchanged costs nothing."""
    input:
        *sample_files(plan.domains).values(),
        *assessed_files(plan.assessed).values(),
        expand(OUT / "datasets/{dataset}.jsonl", dataset=DATASETS),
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


rule prepare_vectors:
    """The vectors of assessed texts, from which the domains of the same source then take theirs."""
    input:
        [OUT / name for name in shared_vectors(plan)],
