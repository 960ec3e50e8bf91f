"""The tables of a study's models and data, and its settings."""

from collections.abc import Mapping
from typing import Any

import yaml

from layershift.report import anchors
from layershift.report.evidence import Evidence
from layershift.report.render.layout import Block, Listing, listing_of

_DROPPED = {
    "where": "left out by the filter",
    "dropped_label": "with a label that is left out",
    "no_label": "without a label",
    "no_text": "without a text",
    "no_abstract": "without an abstract",
    "other_language": "in another language",
    "language_missing": "lacking one of the languages",
    "too_few_cells": "with too few cells",
    "above_header": "above the header",
    "footer": "below the table",
    "repeated_header": "repeating the header",
}


def model_listing(evidence: Evidence) -> Listing:
    rows = []
    for model in evidence.study.active_models:
        row: dict[str, object] = {"Model": model.name}
        row["Weights"] = "random" if model.random_weights else ""
        facts = evidence.rows("models", model=model.name)
        if len(facts):
            first = facts.iloc[0]
            row["Layers × width"] = f"{first['layers']} × {first['hidden']}"
            row["Poolings"] = ", ".join(evidence.poolings(model.name))
        for probe in evidence.probes:
            if model.name in evidence.study.models_of(probe):
                layer = evidence.chosen_layer(probe.name, model.name)
                curves = {
                    t.name: evidence.probe_curve(probe.name, model.name, t.name) for t in probe.test
                }
                scores = [f"{name} {c.at[layer, 'value']:.1%}" for name, c in curves.items()]
                row[f"Probe {probe.name}"] = "\n".join([f"layer {layer}", *scores])
        if facts["tokens_per_second"].notna().any():  # the user's own vectors have no such facts
            where = f"{first['threads']} × CPU" if first["device"] == "cpu" else first["device"]
            row["Tokens per second"] = f"{facts['tokens_per_second'].mean():,.0f} on {where}"
        rows.append(row)
    caption = "Probe scores are at the layer chosen on the dev set." if evidence.probes else ""
    return listing_of(caption, rows).without_empty_columns()


def token_listing(evidence: Evidence) -> Listing:
    return listing_of(
        "How each model reads each domain. Tokens and words are counted over all texts together, "
        "whereas the surface features are means over the texts.",
        (
            {
                "Model": row.model,
                "Domain": row.domain,
                "Subword tokens per word": f"{row.pieces_per_word:.2f}",
                "Texts truncated": f"{row.truncated:.1%}",
            }
            for row in evidence.rows("models").dropna(subset="pieces_per_word").itertuples()
        ),
    )


def samples(evidence: Evidence) -> Listing:
    def dropped(counts: Mapping) -> str:
        return "\n".join(
            f"{'about ' if why == 'duplicate' and not counts['duplicates_are_exact'] else ''}"
            f"{count:,} {_DROPPED.get(why, why.replace('_', ' '))}"
            for why, count in counts["dropped"].items()
        )

    rows, seen = [], set()
    for name, counts in evidence.counts.items():
        rows.append(row := {"Domain": name})
        if (source := evidence.sources[name]).origins and source.name not in seen:
            seen.add(source.name)  # with `split_by`, these counts are of all its domains
            row["From"] = ", ".join(source.origins)
            row |= {"Read": f"{counts['read']:,}", "Dropped": dropped(counts) or "none"}
        row["Sampled"] = f"{counts['sampled']:,}"
        if source.origins:
            row["Documents"] = f"{counts['documents']:,}"
            row["Mean words"] = f"{counts['mean_words']:.1f}"
    caption = (
        "Language is checked only on texts that could enter the sample, so that count is of those."
    )
    return listing_of(caption if seen else "", rows)


def skipped(evidence: Evidence) -> Listing:
    return listing_of(
        "Skipped, for want of texts or of a value to split by.",
        (
            {"Of": source, "Value": each.value or "(empty)", "Usable texts": f"{each.usable:,}"}
            for source, slices in evidence.slices.items()
            for each in slices
            if not each.size
        ),
    )


def corpora(evidence: Evidence) -> Listing:
    columns = ("name", "description", "licence", "citation")
    return listing_of(
        "", ({c.title(): entry[c] for c in columns} for entry in evidence.corpora.values())
    )


def revisions(evidence: Evidence) -> Listing:
    return listing_of(
        "A revision is a commit on the hub, or the hash of a folder's files.",
        (
            {"Model": m.name, "Id": m.id, "Revision": evidence.revisions.get(m.name, "skipped")}
            for m in evidence.study.all_models
            if evidence.revisions
        ),
    )


def settings_block(evidence: Evidence) -> Block:
    study = evidence.study
    settings = study.model_dump(exclude_unset=True) | study.model_dump(
        include={"seed", "sample", "embed", "measures", "permutations"}
    )
    settings = settings if study.report.show_texts else _without_values(settings)
    text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return Block("Settings", anchors.SETTINGS, code=text)


def _without_values(settings: Any) -> Any:
    """The values under `where` are from the user's data."""
    if isinstance(settings, list):
        return [_without_values(item) for item in settings]
    if not isinstance(settings, dict):
        return settings
    return {
        key: dict.fromkeys(value, "(withheld)") if key == "where" else _without_values(value)
        for key, value in settings.items()
    }
