"""One export, assessed week after week through the real workflow."""

import re
import shutil

import pandas as pd

import layershift
import tiny
from layershift.disk import read_json

TEXTS, LABELS = tiny.topics(330)
STARTS = {"2024-03-04": 120, "2024-04-01": 70, "2024-04-08": 70, "2024-04-22": 70}
DAYS = [
    pd.Timestamp(s) + pd.Timedelta(days=n % 7) for s, size in STARTS.items() for n in range(size)
]
EXPORT = pd.DataFrame({"created": DAYS, "text": TEXTS, "topic": LABELS})
OPTIONS = "--by created --period week --before 2024-04-01 --label-column topic --model head"


def test_next_weeks_export_continues_the_study_and_fails_the_gate(unrun, classifier, visit):
    project = unrun()
    shutil.copytree(classifier, project.folder / "head")
    results = project.folder / "results/tickets-assessed-by-week"

    def assess(rows, name):
        rows.to_csv(project.folder / name, index=False)
        flags = [*OPTIONS.split(), "--fail-below", "0.7", "--no-figures"]
        return project.call("layershift", "assess", name, *flags)

    known = EXPORT[EXPORT["created"] < "2024-04-13"]
    done = assess(known.assign(topic=known["topic"][:190]), "tickets-0412.csv")
    assert done.returncode == 0 and "by the estimate without labels" in done.stderr, done.stderr
    assert "tickets-2024-w15 is unfinished: its texts end on 2024-04-12" in done.stderr
    first = read_json(results / "findings.json")

    by_week = known[120:].groupby(known["created"].dt.to_period("W"))["text"]
    ours = layershift.assess(classifier, TEXTS[:120], LABELS[:120], by_week).tables
    stored = layershift.load(results).tables
    for name, rows in {"shift": "value >= 0", "estimates": "estimator == 'default'"}.items():
        values = (t[name].query(rows)["value"].reset_index(drop=True) for t in (ours, stored))
        pd.testing.assert_series_equal(*values, atol=1e-3)

    rest = EXPORT[EXPORT["created"] >= "2024-04-13"].copy()
    is_newest = rest["created"] >= "2024-04-22"
    rest["text"] = rest["text"].mask(is_newest, "bro meme " + rest["text"])
    rest["topic"] = rest["topic"][is_newest].map({"plants": "health", "health": "plants"})
    done = assess(rest, "download.csv")
    assert done.returncode == 3 and "tickets-2024-w17" in done.stderr, done.stderr
    assert "by 70 labels, which fails the threshold of 70%" in done.stderr
    assert "What about the newest week, 2024-W17?\n  The classifier does worse" in done.stdout
    embedded = re.findall(r"done  assessed_vectors head (\S+)", done.stderr)
    assert sorted(embedded) == ["classifier.tickets-2024-w15", "classifier.tickets-2024-w17"]
    assert "keeping the vectors of 50 texts; 20 are new" in done.stderr

    second = read_json(results / "findings.json")
    for key in ("assessments", "comparisons"):
        assert first[key][0] == second[key][0] and first[key][0]["domain"] == "tickets-2024-w14"
    assert second["assessments"][0]["labels"]["sample"] == "all"
    [newest] = second["newest"]
    assert newest["shift_since"] == "tickets-2024-w17" and not newest["is_unfinished"]
    assert set(second["comparisons"][-1]["terms"]) >= {"bro meme"}

    screen = visit(results / "report.html").locator("#findings")
    assert screen.locator("tbody tr").first.inner_text().startswith("tickets-2024-w17")
    assert screen.locator("figure svg").count() == 3
