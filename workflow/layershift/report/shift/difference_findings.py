"""In sentences: in what way a domain differs from its reference."""

from collections.abc import Iterator

from layershift.config import MIN_SIZE
from layershift.report.evidence import Evidence
from layershift.report.shift.comparison import FACTORS, Comparison, assessed_first, comparisons_of
from layershift.report.shift.findings import MOST_DESCRIBED
from layershift.report.wording import (
    SURFACE_FEATURES,
    Finding,
    brief,
    layers_named,
    listing,
    quoted,
    readable,
    share,
)

NO_CHANGES = "changes"  # the anchor of findings that are about no one comparison
MOST_NAMED = 5
_LEAST_SHARE = 0.33  # of a layer's shift, for something to be said to explain it
_MARGIN = 0.1  # by which one kind of feature must explain more than another, to be named alone
_SEPARATES = 0.9  # the accuracy from which something is said to tell the domains apart
_CLEAN = (
    "clean both alike and compare again (except for a tagger, "
    "`bare: true` drops case and punctuation)"
)


def change_findings(evidence: Evidence) -> Iterator[Finding]:
    found = comparisons_of(evidence)
    for each in (largest := described(found)):
        first, *others = aspects(each).values()
        yield brief(question(each), first, anchor(each), (s for own in others for s in own))
    if largest and not found[0].summary:
        answer = "To have a difference put into words, give the `texts` behind the vectors."
        yield Finding("Which words differ?", answer, NO_CHANGES)
    if found and not found[0].shift and not largest:
        answer = "No term and no surface feature differs by more than chance explains."
        yield Finding("How does the text differ?", answer, NO_CHANGES)


def aspects(each: Comparison) -> dict[str, list[str]]:
    """The sentences on the terms, topics, surface and layers, with the most telling first."""
    said = {
        "terms": [*_terms(each)],
        "topics": [*_topics(each)],
        "surface": [*_surface(each)],
        "follows": [*_follows(each)],
    }
    has_changed = {
        "terms": each.terms(1) or each.terms(1, of_reference=True),
        "topics": len(each.topics),
        "surface": len(each.surface),
    }
    first = "surface" if each.is_artefact else next(filter(has_changed.get, has_changed), "terms")
    return {aspect: said[aspect] for aspect in (first, *said) if said[aspect]}


def question(each: Comparison) -> str:
    return f"How does {' differ from '.join(each.names)}?"


def described(found: list[Comparison]) -> list[Comparison]:
    """The few that matter most. Of all pairs, one odd domain would otherwise be in each of them."""
    chosen: list[Comparison] = []
    for each in assessed_first([each for each in found if each.differs]):
        named = {name for other in chosen for name in (other.reference, other.domain)}
        is_new = each.evidence.study.pairs != "all" or named.isdisjoint(
            (each.reference, each.domain)
        )
        chosen += [each] if is_new else []
    return chosen[:MOST_DESCRIBED]


def anchor(each: Comparison) -> str:
    return f"changes-{each.domain}" + ("" if each.is_main else f"-against-{each.reference}")


def _terms(each: Comparison) -> Iterator[str]:
    if not each.summary:
        return
    if not each.summary.terms and each.fewest_texts < MIN_SIZE:
        yield "The sample is too small for a term to stand out."
    elif not each.summary.terms and each.summary.word_accuracy >= _SEPARATES:
        yield "The words differ, but the sample is too small for any one term to stand out."
    elif not each.summary.terms:
        yield "No term stands out on either side."
    elif not each.evidence.study.report.show_texts:
        yield f"{each.summary.terms:,} terms mark one side, which `show_texts: true` would list."
    for name, of_reference in zip(each.names, (False, True), strict=True):
        if terms := each.telling_terms(MOST_NAMED, of_reference):
            yield f"Texts of {name} more often contain {readable(listing(map(quoted, terms)))}."


def _topics(each: Comparison) -> Iterator[str]:
    if not each.shift:
        return
    if each.topics.empty:
        yield "No topic's share has clearly changed."
        return
    counts, first = each.topics["change"].value_counts(sort=False), next(each.topics.itertuples())
    name = f"The topic “{readable(first.terms)}”" if first.terms else f"Topic {first.topic}"
    change = f"is {first.change}" if first.change in ("new", "gone") else first.change
    yield (
        f"{name} {change}: it covers {share(first.share)} of {quoted(each.domain)} and "
        f"{share(first.reference_share)} of {quoted(each.reference)}."
    )
    if len(each.topics) > 1:
        tally = (
            f"{n} {('is ' if n == 1 else 'are ') if kind in ('new', 'gone') else ''}{kind}"
            for kind, n in counts.items()
        )
        yield f"Of {len(each.rows('topics'))} topics, {listing(tally)}."


def _surface(each: Comparison) -> Iterator[str]:
    if each.is_artefact:
        yield f"It looks like a formatting artefact, since the words hardly differ, so {_CLEAN}."
    if not each.summary or each.surface.empty:
        return
    parts = (
        f"{feature.title} ({feature.format(row.value)} against "
        f"{feature.format(row.reference_value)})"
        for row in each.surface.head(2).itertuples()
        for feature in [SURFACE_FEATURES[row.feature]]
    )
    yield f"On the surface, {quoted(each.domain)} differs most in {listing(parts)}."
    if is_formatting_telling(each) and not each.is_artefact:
        yield (
            f"Formatting alone tells the two apart {each.summary.formatting_accuracy:.0%} of the "
            f"time, so {_CLEAN}."
        )
    yield f"Surface features tell the two apart {each.summary.surface_accuracy:.0%} of the time."


def is_formatting_telling(each: Comparison) -> bool:
    """Then some of the difference may be due to it, even where the words differ too."""
    has_surface = each.summary and len(each.surface)
    return bool(has_surface and each.summary.formatting_accuracy >= _SEPARATES)


def _follows(each: Comparison) -> Iterator[str]:
    if not each.summary or each.follows.empty or each.fewest_texts < MIN_SIZE:
        return
    shares = each.follows.filter(each.changed_factors)
    shares = shares[shares.max(axis=1) >= _LEAST_SHARE]
    leading: dict[tuple[str, ...], list[int]] = {}
    for layer, own in shares.iterrows():
        leading.setdefault(tuple(own.index[own > own.max() - _MARGIN]), []).append(layer)
    for number, (factors, layers) in enumerate(leading.items()):
        where, gap = f"At {layers_named(layers)}", "it"
        if number == 0:
            where = f"{f'{where} of' if each.evidence.has_layers else 'In'} {each.model_title}"
            gap = "the gap between the two domains' mean vectors"
        sizes = listing(f"{shares.loc[layers, factor].mean():.0%}" for factor in factors)
        sizes = f"on average {sizes}" if layers[1:] else sizes
        explained = f"{gap} about equally ({sizes})" if factors[1:] else f"{sizes} of {gap}"
        yield f"{where}, the changes in {listing(FACTORS[f] for f in factors)} explain {explained}."
