"""Two services' logs in one export, from the command to a ranking by week."""

import pandas as pd

import tiny
from layershift.cli.assessing import of_files, written_study
from layershift.cli.classifiers import classifiers_of
from layershift.config import Source
from layershift.config.files import read_config
from layershift.disk import read_json

COMMAND = "layershift assess export.csv --by day --period week --before 2025-03-10 --no-figures"
COMMAND += " --prediction-column LLM --prediction-column rules --score-column= --score-column sure"


def test_logs_are_assessed_and_ranked_week_by_week_on_one_pass_of_the_encoder(unrun):
    project, (texts, labels) = unrun(), tiny.topics(120)
    export = pd.DataFrame({"text": texts, "label": labels, "day": "2025-03-03", "sure": "0,5"})
    export["LLM"], export["rules"] = export["label"].str.title() + ".", export["label"]
    export.loc[60:, ["day", "rules"]] = "2025-03-16", "plants"
    export.loc[119, "LLM"] = "=Sorry, I cannot tell what this is about"
    export.to_csv(project.folder / "export.csv", sep=";", index=False)
    done = project.call(*COMMAND.split(), "--model", "my model")
    assert done.returncode == 0, done.stderr
    results, said = (
        project.folder / "results/export-assessed-by-week",
        " ".join(done.stdout.split()),
    )
    assert "Use “llm”: by your 60 labels" in said and "“rules” still work" not in said
    [ranking] = read_json(results / "findings.json")["rankings"]
    assert (ranking["best"], ranking["tied"]) == ("llm", [])
    assert [round(60 * row["value"]) for row in ranking["rows"]] == [59, 30]
    [unmatched] = pd.read_csv(results / "tables/unmatched.csv").itertuples()
    assert unmatched.answer.startswith("'=Sorry") and unmatched.source == "export.csv:121"
    assert "keeping the vectors of 60 texts; 0 are new" in done.stderr
    assert len({path.read_bytes() for path in results.glob("assessments/*/to_label.csv")}) == 1


def test_the_labels_of_a_ranking_go_on_to_the_study_of_its_winner(write, tmp_path, monkeypatch):
    def study(models, **options):
        classifiers = classifiers_of(models, (), ())
        texts = of_files(
            Source(files=["old.csv"]),
            [Source(files=["new.jsonl"])],
            classifiers,
            None,
            "single_label",
        )
        with written_study(texts, classifiers, None, {}, {"train": False} | options):
            return texts.study.parent.name, read_config(texts.study)["assessments"]

    monkeypatch.chdir(tmp_path)
    write("old.csv", "text,label\nsome words here,a\n")
    write("new.jsonl", '{"text": "with no label"}\n' * 2)
    sheet = {"files": [write("filled.csv", "").name]}
    name, (first, second) = study(["b/last", "a/last"], new_labels=sheet)
    assert (first["name"], second["name"]) == ("a-last", "b-last")
    assert "label_column" not in first["new"][0]
    assert study(["a/last", "b/last"]) == (name, [first, second])
    other, [alone] = study(["b/last"])
    assert other != name and (alone["name"], alone["new_labels"]) == ("classifier", sheet)
