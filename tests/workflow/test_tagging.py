"""A tagger, from a CoNLL file and raw texts to a filled-in sheet and a gate."""

import pandas as pd

import tagging
from layershift.disk import read_json


def test_a_tagger_is_assessed_and_its_sheet_comes_back(unrun, tagger):
    project, (words, tags) = unrun(), tagging.sentences(60, 1, unseen=0.8)
    (project.folder / "old.conll").write_text(tagging.conll(*tagging.sentences(100)))
    (project.folder / "new.txt").write_text("".join(f"{' '.join(own)}.\n" for own in words))
    sheet = pd.DataFrame({"text": [f"{' '.join(own)}." for own in words]})
    sheet["label"] = [
        " ".join(
            f"[{word}](PER)" if tag == "B-PER" and word != "old" else word
            for word, tag in zip(*own, strict=True)
        )
        + "."
        if "B-PER" in own[1]
        else "None"
        for own in zip(words, tags, strict=True)
    ]
    sheet[sheet["label"].str.contains(r"\[|None")].to_excel(project.folder / "filled.xlsx")
    command = "layershift assess old.conll new.txt --new-labels filled.xlsx --fail-below 0.9"
    done = project.call(*command.split(), "--no-figures", "--model", str(tagger))
    assert done.returncode == 3 and "The F1 on new is" in done.stderr, done.stderr
    results = project.folder / "results/old-to-new"
    found = read_json(results / "findings.json")
    assert found["domains"]["new"]["f1"]["basis"] == "measured"
    assert found["assessments"][0]["before"]["f1"]["value"] > 0.9
    entities = pd.read_csv(results / "tables/entities.csv")
    assert {"bro", "squad"} <= set(entities.query("missed == 'PER' and is_wrong")["text"])
    assert "<Labels" in (results / "assessments/classifier/label_studio/config.xml").read_text()
