"""The tables that the page prints, with every cell as text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from layershift.config import Probe
from layershift.measures.counts import LEVEL
from layershift.report.claims import CLAIMS
from layershift.report.evidence import GIVEN, Evidence
from layershift.report.panels import Tags
from layershift.report.wording import BASELINES, MEASURES, METRICS, layer_ranges

_MIN_TARGETS_PER_LABEL = 10
_LABELS_LISTED = 5
_MOST_LABELS = 20
_COREFERENCE = {"1": "coreferent", "0": "not coreferent"}
_CLAIM_KEYS = {
    "probe": "Probe",
    "model": "Model",
    "baseline_model": "Against",
    "pooling": "Pooling",
    "domain": "Domain",
    "alignment": "Layers paired by",
}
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
    "repeated_header": "repeating the header",
}

Row = Mapping[str, object]


@dataclass(frozen=True)
class Listing:
    """A table with its caption, and perhaps `tags` for each of its rows.

    By row and column, `hints` gives cells a text to show on demand, and `links` an anchor.
    """

    caption: str
    rows: pd.DataFrame
    hints: pd.DataFrame | None = None
    links: pd.DataFrame | None = None
    tags: Sequence[Tags] = ()
    shown_under: Tags = field(default_factory=dict)  # the tags of the whole table

    def without_empty_columns(self) -> Self:
        return replace(self, rows=self.rows.loc[:, self.rows.ne("").any()])


def listing(caption: str, rows: Iterable[Row]) -> Listing:
    """Where the reader can choose a model, domain or pooling, the columns of those names follow."""
    cells = pd.DataFrame(list(rows), dtype=object).fillna("")
    keys = cells.filter(["Model", "Domain", "Pooling"]).rename(columns=str.lower)
    return Listing(caption, cells, tags=keys.to_dict("records"))


def models(evidence: Evidence) -> Listing:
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
    return listing(caption, rows).without_empty_columns()


def tokens(evidence: Evidence) -> Listing:
    return listing(
        "How each model reads each domain.",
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


def significance(evidence: Evidence) -> Listing:
    tests = evidence.rows("significance").query("reference != domain")
    rows = []
    for (*keys, measure), results in tests.groupby(
        ["model", "pooling", "domain", "measure"], sort=False
    ):
        splits = results["split"].nunique()
        found = (results["p_adjusted"] <= LEVEL).groupby(results["layer"]).sum()
        columns = {"In every split": found == splits, "In some": (found > 0) & (found < splits)}
        rows.append(
            dict(zip(("Model", "Pooling", "Domain"), keys, strict=True))
            | {"Measure": MEASURES[measure][0]}
            | {name: layer_ranges(found.index[which]) or "none" for name, which in columns.items()}
        )
    caption = (
        f"The layers where the domain differs from the reference: p ≤ {LEVEL} over "
        f"{evidence.study.permutations} permutations, corrected across layers."
    )
    return listing(caption, rows)


def bag_of_words(evidence: Evidence) -> Listing:
    splits = evidence.rows("bag_of_words").groupby("domain", sort=False)["a_distance"]
    return listing(
        "The A-distance from TF-IDF counts, with no language model.",
        (
            {"Domain": d, "A-distance": f"{v.mean():.2f}", "Accuracy": f"{0.5 + v.mean() / 4:.1%}"}
            for d, v in splits
        ),
    )


def best_layers(evidence: Evidence, probe: Probe) -> Listing:
    rows = []
    for model in evidence.study.models_of(probe):
        for test in probe.test:
            curve = evidence.probe_curve(probe.name, model, test.name)
            best = curve[curve["best"]].iloc[0]
            keys = {
                "probe": probe.name,
                "model": model,
                "dataset": test.name,
                "metric": best["metric"],
            }
            others = evidence.rows("probes", **keys).query("method != 'probe'")
            centre = evidence.rows(
                "probes", probe=probe.name, model=model, metric="centre_of_gravity"
            )
            rows.append(
                {
                    "Model": model,
                    "Test set": test.name,
                    "Best layer": best.name,
                    METRICS[best["metric"]]: "{value:.1%} ({low:.1%} to {high:.1%})".format(**best),
                    "Cannot be told from it": layer_ranges(
                        curve.index[curve["tied"]].drop(best.name)
                    ),
                }
                | {BASELINES[m]: f"{v.mean():.1%}" for m, v in others.groupby("method")["value"]}
                | ({"Centre of gravity": f"{centre['value'].mean():.1f}"} if len(centre) else {})
            )
    return listing("Each test set's best layer, in hindsight, beside the baselines.", rows)


def losing_labels(evidence: Evidence, probe: Probe) -> Listing:
    caption = (
        f"The labels whose F1 falls most from {probe.test[0].name}, at the layer chosen on the dev "
        f"set, among those with {_MIN_TARGETS_PER_LABEL} targets or more in both."
    )
    return listing(caption, _losses(evidence, probe))


def _losses(evidence: Evidence, probe: Probe) -> Iterator[Row]:
    data = evidence.rows("probe_data", probe=probe.name).query("status != 'dropped'")
    common = data[data["targets"] >= _MIN_TARGETS_PER_LABEL][["dataset", "label"]]
    source = probe.test[0].name
    for model in evidence.study.models_of(probe):
        keys = {
            "probe": probe.name,
            "model": model,
            "layer": evidence.chosen_layer(probe.name, model),
        }
        scores = evidence.rows("probes", **keys, method="probe", metric="f1").merge(common)
        f1 = scores.groupby(["label", "dataset"])["value"].mean().unstack()
        f1 = f1.reindex(columns=[test.name for test in probe.test])
        for test in probe.test[1:]:
            loss = f1[source] - f1[test.name]
            for label, lost in loss[loss > 0].nlargest(_LABELS_LISTED).items():
                yield {
                    "Model": model,
                    "Test set": test.name,
                    "Label": _label(probe, label),
                    f"F1 on {source}": f"{f1.at[label, source]:.0%}",
                    "F1 here": f"{f1.at[label, test.name]:.0%}",
                    "Points lost": f"{100 * lost:.0f}",
                }


def _label(probe: Probe, label: str) -> str:
    return _COREFERENCE.get(label, label) if probe.task == "coref" else label


def probe_data(evidence: Evidence, probe: Probe) -> Listing:
    def counted(rows: pd.DataFrame) -> str:
        listed = [f"{_label(probe, r.label)} ({r.targets:,})" for r in rows.itertuples()]
        if not evidence.study.report.show_texts or len(listed) > _MOST_LABELS:
            return f"{rows['targets'].sum():,}"  # a wrong label column would put texts here
        return ", ".join(listed) or "none"

    return listing(
        "A label that training never saw counts as a false negative each time.",
        (
            {
                "Dataset": name,
                "Sentences with targets": f"{labels['sentences'].iloc[0]:,}",
                "Targets": f"{labels['size'].iloc[0]:,}",
                "Sentences also in train": f"{labels['also_in_train'].iloc[0]:,}",
                "Unseen in training": counted(labels[labels["status"] == "unseen"]),
                "Dropped": counted(labels[labels["status"] == "dropped"]),
            }
            for name, labels in evidence.rows("probe_data", probe=probe.name).groupby(
                "dataset", sort=False
            )
        ),
    )


def claim(claims: pd.DataFrame, name: str) -> Listing:
    """A claim's verdicts with a column for each measure, and the evidence for each as its hint."""
    rows = claims[claims["claim"] == name].replace({"measure": {"": "verdict"}})
    keys = list(_CLAIM_KEYS)
    verdicts, hints = (
        rows.pivot_table(column, keys, "measure", aggfunc="first", sort=False).reset_index()
        for column in ("verdict", "evidence")
    )
    # A key that is the same in every row would only push the verdicts off a narrow screen.
    constant = [key for key in keys if verdicts[key].nunique() == 1]
    about = ", ".join(v for key in constant if (v := verdicts[key].iloc[0]) not in ("", GIVEN))
    titles = _CLAIM_KEYS | {"verdict": "Verdict"} | {m: title for m, (title, _) in MEASURES.items()}
    if name == "rises_with_depth":
        titles["mk_mmd"] += " (no rise)"
    tags = [
        ({"model": [row.model, row.baseline_model]} if row.model else {})
        | ({"domain": row.domain} if row.domain and not row.probe else {})
        | ({"pooling": row.pooling} if row.pooling else {})
        for row in verdicts.itertuples()
    ]
    return Listing(
        f"{CLAIMS[name][0]}{f' ({about})' if about else ''}.",
        verdicts.drop(columns=constant).rename(columns=titles),
        hints.drop(columns=keys).rename(columns=titles),
        tags=tags,
    )


def typical_texts(evidence: Evidence, model: str, pooling: str, domain: str) -> Listing:
    ends = evidence.rows("typicality", model=model, pooling=pooling, domain=domain)
    return listing(
        f"{domain}, at layer {ends['layer'].iloc[0]} of {evidence.title(model, pooling)}",
        (
            {
                "": "most typical" if rank < len(ends) / 2 else "least typical",
                "Typicality": f"{end.typicality:+.2f}",
                "Text": evidence.texts[domain][end.row],
            }
            for rank, end in enumerate(ends.itertuples())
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
    return listing(caption if seen else "", rows)


def skipped(evidence: Evidence) -> Listing:
    return listing(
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
    return listing(
        "", ({c.title(): entry[c] for c in columns} for entry in evidence.corpora.values())
    )


def revisions(evidence: Evidence) -> Listing:
    return listing(
        "A revision is a commit on the hub, or the hash of a folder's files.",
        (
            {"Model": m.name, "Id": m.id, "Revision": evidence.revisions.get(m.name, "skipped")}
            for m in evidence.study.all_models
            if evidence.revisions
        ),
    )
