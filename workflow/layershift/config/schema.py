"""The JSON Schema of a study: python -m layershift.config.schema > resources/study.schema.json

What an editor says of a key is that key's row in the docs, so the two cannot disagree.
"""

import json
import re
from typing import Any

import yaml
from pydantic.json_schema import GenerateJsonSchema

from layershift.config.study import Study
from layershift.locations import workflow_root

# The page and heading of the table that explains a section's keys.
_TABLES = {
    "Study Sample Embed Report": ("configuration", "The study"),
    "Model": ("configuration", "Models"),
    "Source NamedSource Domain TrainingSource TestSource NewSource": ("data", "Options"),
    "SplitBy": ("shift", "Months and categories"),
    "Probe": ("probes", "Probes"),
    "Assessment": ("assessment", "In a study"),
    "Selection": ("selection", "Choosing and weighting training data"),
    "Adaptation": ("adaptation", "Adapting a model"),
}


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_text() -> str:
    schema = Study.model_json_schema(schema_generator=_WithoutTitles)
    del schema["required"]  # a file may only change another study
    corpora = list(yaml.safe_load((workflow_root() / "resources/corpora.yaml").read_bytes()))
    for names, (page, heading) in _TABLES.items():
        meanings = _meanings(page, heading)
        for name in names.split():
            for key, field in schema["$defs"].get(name, schema)["properties"].items():
                field |= {"description": meanings[key]} if meanings.get(key) else {}
                field |= {"examples": corpora} if key == "corpus" else {}
    whole = {"$schema": GenerateJsonSchema.schema_dialect, **schema}
    return json.dumps(whole, separators=(",", ":")) + "\n"


def _meanings(page: str, heading: str) -> dict[str, str]:
    text = (workflow_root() / f"docs/{page}.md").read_text(encoding="utf-8")
    section = text.split(f"# {heading}\n")[1].split("\n## ")[0]
    section = re.sub(r"\[([^\[\]]*)\]\(.*?\)", r"\1", section)  # a link leaves its words
    rows = (re.split(r"(?<!\\)\|", row)[1:-1] for row in re.findall(r"(?m)^\|.*", section))
    return {
        key: cells[-1].strip().replace("\\|", "|")
        for cells in rows
        for key in re.findall(r"`(\w+)`", cells[max(0, len(cells) - 3)])
    }


if __name__ == "__main__":
    print(schema_text(), end="")
