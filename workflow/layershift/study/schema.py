"""The JSON Schema of a study: python -m layershift.study.schema > resources/study.schema.json"""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from layershift.study.whole import Study


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_text() -> str:
    schema = Study.model_json_schema(schema_generator=_WithoutTitles)
    return (
        json.dumps({"$schema": GenerateJsonSchema.schema_dialect, **schema}, separators=(",", ":"))
        + "\n"
    )


if __name__ == "__main__":
    print(schema_text(), end="")
