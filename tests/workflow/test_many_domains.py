"""Many small domains, which share their jobs, and sets of texts that share their vectors."""

import h5py
import numpy as np
import pandas as pd
import pytest

import in_process
import layershift
import tiny
from layershift.disk import read_rows
from layershift.stages.assessed_texts import AssessedTexts
from layershift.stages.assessed_vectors import AssessedVectors
from layershift.stages.embed import vectors
from layershift.stages.pin import Pin
from marks import is_marked, mark_vectors

TEXTS = tiny.texts("garden", 480)
BY_DAY = {"column": "day", "period": "day"}


def export(folder, days):
    dates = pd.date_range("2024-01-01", periods=days).repeat(32)
    table = pd.DataFrame({"day": dates, "text": TEXTS[: len(dates)]})
    table.to_csv(folder / "days.csv", index=False)
    return table


def test_one_job_does_each_stage_and_another_day_repeats_no_work(unrun):
    project, sample = unrun(), {"size": 16, "splits": 2}
    project.config |= {
        "domains": [{"name": "t", "files": ["days.csv"], "split_by": BY_DAY}],
        "sample": sample,
        "embed": {},
        "probes": [],
        "report": {"figures": False},
    }
    export(project.folder, 13)
    jobs, _ = project.finish()
    assert {"embed tiny", "divergence tiny", "clustering tiny", "bag_of_words"} < jobs
    assert len(jobs) < 15

    mark_vectors(project.results)  # which changes what each domain's measures rest on
    export(project.folder, 14)
    project.finish()
    paths = sorted(project.results.glob("embeddings/tiny/*.h5"))
    assert [is_marked(path).all() for path in paths] == [True] * 13 + [False]

    parts = (p for p in project.results.glob("parts/**/.*/*") if p.parent.name != ".check_sample")
    kept = {path: path.stat().st_ino for path in [*paths, *parts]}
    paths[3].unlink()
    table = export(project.folder, 15)
    project.finish()
    changed = [
        path for path, number in kept.items() if not path.exists() or path.stat().st_ino != number
    ]
    assert len(kept) > 60 and 3 <= len(changed) <= 4  # that day's vectors, and what rests on them

    project.finish("--", "--forcerun", "embed")
    days = table.groupby("t" + table["day"].astype(str))["text"]  # the names that seed the samples
    direct = layershift.analyse(
        days, project.folder / "my model", sample=sample, measures=project.config["measures"]
    )
    names = ["model", "reference", "domain", "p_adjusted"]  # which differs for periods
    for name in ("divergence", "significance", "clustering", "bag_of_words", "shift"):
        tables = (r.tables[name] for r in (layershift.load(project.results), direct))
        pd.testing.assert_frame_equal(
            *(t.drop(columns=names, errors="ignore") for t in tables), atol=1e-4
        )
    assert not project.stale() and not list(project.results.glob("parts/_previous/*/*/*"))


def test_days_are_assessed_and_compared_from_one_pass_of_the_model(unrun):
    project, (old, labels) = unrun(), tiny.topics(60)
    pd.DataFrame({"text": old, "label": labels}).to_csv(project.folder / "old.csv")
    export(project.folder, 3)[:-20].to_csv(project.folder / "days.csv")
    days = {"name": "t", "files": ["days.csv"], "split_by": BY_DAY}
    labelled = {"files": ["old.csv"], "label_column": "label"}
    _, said = project.finish(
        domains=[days],
        assessments=[{"name": "a", "model": "tiny", "labelled": labelled, "new": [days]}],
        probes=[],
        measures=["coral"],
        report={"figures": False},
    )
    assert said.count("keeping the vectors of 30 texts; 0 are new") == 2
    results = layershift.load(project.results)
    assessed = results.tables["assessed"].set_index("domain")["texts"]
    assert assessed.to_dict() == {"t-2024-01-01": 32, "t-2024-01-02": 32}
    assert "“a.t” have too few usable texts and are skipped: 2024-01-03 (12)" in " ".join(
        repr(results).split()
    )
    with h5py.File(project.results / "embeddings/tiny/t-2024-01-02.h5") as file:
        expected = layershift.Encoder(project.folder / "my model").embed(
            file["text"].asstr(), "cls"
        )
        np.testing.assert_allclose(file["cls"], expected, atol=1e-5)


def test_many_assessed_days_share_one_job_and_keep_their_vectors(unrun, classifier):
    project, (old, labels) = unrun(), tiny.topics(60)
    pd.DataFrame({"text": old, "label": labels}).to_csv(project.folder / "old.csv")
    labelled = {"files": ["old.csv"], "label_column": "label"}
    days = {"name": "t", "files": ["days.csv"], "split_by": BY_DAY}
    project.config = {
        "study": "toy",
        "models": [{"name": "m", "id": str(classifier)}],
        "assessments": [{"name": "a", "model": "m", "labelled": labelled, "new": [days]}],
        "report": {"figures": False},
    }
    export(project.folder, 2)
    project.finish("--", "results/toy/assessed/m/a.t-2024-01-01.h5")
    mark_vectors(project.results)
    export(project.folder, 13)
    jobs, _ = project.finish()
    assert {j for j in jobs if "vectors" in j} == {
        "assessed_vectors m a",
        "batched_assessed_vectors m",
    }
    paths = sorted(project.results.glob("assessed/m/a.t-*.h5"))
    assert [is_marked(path).all() for path in paths] == [True] + [False] * 12
    with h5py.File(paths[-1]) as file:
        assert file["logits"].shape == (32, 2)
    assert len(layershift.load(project.results).tables["assessed"]) == 13 and not project.stale()


def test_a_killed_job_keeps_its_shards_and_copies_are_embedded_once(
    write, tmp_path, classifier, monkeypatch
):
    texts = [*TEXTS[:100], *TEXTS[:50]]
    new = {"name": "new", "files": [str(write("new.txt", "\n".join(texts)))]}
    assessment = {"name": "a", "model": "m", "labelled": {"files": new["files"]}, "new": new}
    models = [{"name": "m", "id": str(classifier)}]
    plan = in_process.plan_of(
        tmp_path, models=models, assessments=[assessment], embed={"shard_size": 30}
    )
    in_process.run(plan, plan.jobs(Pin)[0], {}, pin="pin.json")
    in_process.run(
        plan, plan.jobs(AssessedTexts)[1], {}, texts="a.jsonl", labels="a.json", logged="log.json"
    )
    job, passes, pool = plan.jobs(AssessedVectors)[1], [], layershift.Encoder.pool

    def dying_once(encoder, ids, *others):
        passes.append(len(ids))
        if len(passes) == 3:
            raise KeyboardInterrupt
        return pool(encoder, ids, *others)

    def run():
        in_process.run(plan, job, {"pin": "pin.json", "texts": "a.jsonl"}, vectors=job.file)

    with monkeypatch.context() as patch:
        patch.setattr(layershift.Encoder, "pool", dying_once)
        patch.setattr(vectors, "_BLOCK", 40)
        with pytest.raises(KeyboardInterrupt):
            run()
        run()
    assert [count for count in passes if count] == [30, 30, 30, 30, 10]
    assert not list(plan.results.glob("parts/_previous/*/*/*"))
    with h5py.File(plan.results / job.file) as file:
        assert [row["text"] for row in read_rows(plan.results / "a.jsonl")] == texts
        expected = layershift.Encoder(classifier).embed(texts, "mean")
        np.testing.assert_allclose(file["mean"], expected, atol=1e-5)
