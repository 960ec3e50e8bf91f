"""The training objectives. A new one is a `Task`, and an entry here."""

from typing import Literal, NamedTuple


class Kind(NamedTuple):
    """`keys` are the keys of an objective's config that only this kind takes."""

    task: str
    reads: Literal["texts", "labelled texts", "annotated words"] = "texts"
    keys: tuple[str, ...] = ()


OBJECTIVES = {
    "mlm": Kind("layershift.adaptation.objectives.language:MaskedLanguageModel"),
    "clm": Kind("layershift.adaptation.objectives.language:CausalLanguageModel"),
    "denoise": Kind("layershift.adaptation.objectives.generation:Denoising"),
    "rtd": Kind(
        "layershift.adaptation.objectives.language:ReplacedTokenDetection", keys=("generator",)
    ),
    "classify": Kind(
        "layershift.adaptation.objectives.labelling:Classification",
        "labelled texts",
        ("self_training", "debias"),
    ),
    "tag": Kind("layershift.adaptation.objectives.labelling:Tagging", "annotated words", ("task",)),
    "seq2seq": Kind(
        "layershift.adaptation.objectives.generation:SequenceToSequence",
        "labelled texts",
        ("soft", "target_language"),
    ),
}
