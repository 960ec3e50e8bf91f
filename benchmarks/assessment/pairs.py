"""The benchmark's cases: labelled texts, and new texts under each condition."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from domains import NO_CLASS, Domain, embedded

OUT_OF_SCOPE = 0.2
NO_SHIFT, NATURAL = "no shift", "natural"
SHIFTED = [NATURAL, "skewed", "one class", "out of scope"]
SAME_DOMAIN = [NO_SHIFT, "same domain, skewed", "same domain, one class"]
_MOST_TARGETS, _FEWEST_DRAWS, _FEWEST_OF_A_CLASS = 4, 12, 15


class Case(NamedTuple):
    """`keys` say which case it is."""

    keys: dict
    new: Domain


def labelled(classifier):
    """The source's texts that the head was not trained on, and whose classes it has."""
    source = embedded(classifier.model, classifier.source)
    source = source.take([key not in classifier.trained_on for key in source.keys])
    return source.take(numbers(source.labels, source) < len(_classes(source)))


def numbers(labels, source):
    """By the classifier's classes. Any other label comes after them."""
    number = {name.lower(): n for n, name in enumerate(_classes(source))}
    return np.array([number.get(label.lower(), len(number)) for label in labels])


def scores_of(found, truth, predicted):
    """The true scores of these labels, where `found` are the conclusions on the same texts."""
    return found.new.task.score(found.new.task.marks(truth, len(found.shares)), predicted)


def _classes(source):
    return np.unique(source.labels) if source.classes is None else source.classes


def targets(classifier):
    """The four that follow the source in its family, less the texts that the source has."""
    seen = classifier.trained_on | set(labelled(classifier).keys)
    following = sorted(classifier.targets, key=lambda name: (name < classifier.source, name))
    for name in following[:_MOST_TARGETS]:
        target = embedded(classifier.model, name)
        yield name, target.take([key not in seen for key in target.keys])


def cases(chosen):
    """Each set of labelled texts of the `chosen` classifiers, with the cases that it assesses.

    A family with few pairs has its random conditions drawn several times.
    """
    sources = Counter((c.family, c.kind) for c in chosen)
    for classifier in chosen:
        keys = {"family": classifier.family, "kind": classifier.kind, "source": classifier.source}
        rng = np.random.default_rng(list(f"{classifier.kind} {classifier.source}".encode()))
        draws = math.ceil(_FEWEST_DRAWS / sources[classifier.family, classifier.kind])
        source = labelled(classifier)
        yield source, list(in_other_domains(classifier, keys, draws, rng))
        for draw in range(math.ceil(draws / 2)):
            rows = rng.permutation(len(source.keys))
            first, second = source.take(rows[::2]), source.take(rows[1::2])
            second = second.take(np.isin(second.labels, first.labels))
            parts = (second, skewed(second, rng), one_class(second, rng))
            same = keys | {"target": classifier.source, "draw": draw}
            conditions = zip(SAME_DOMAIN, parts, strict=True)
            yield first, [Case(same | {"condition": c}, new) for c, new in conditions if new]


def in_other_domains(classifier, keys, draws, rng):
    found = list(targets(classifier))
    for name, target in found:
        fits = ~np.isin(target.labels, list(NO_CLASS))
        natural, strangers = target.take(fits), target.take(~fits)
        pair = keys | {"target": name, "draw": 0}
        yield Case(pair | {"condition": NATURAL}, natural)
        if classifier.strangers:
            strangers = embedded(classifier.model, classifier.strangers)
            strangers = strangers.take(np.isin(strangers.labels, list(NO_CLASS)))
        else:
            yield Case(pair | {"condition": "all queries"}, target)
        for draw in range(math.ceil(draws / len(found))):
            parts = (
                skewed(natural, rng),
                one_class(natural, rng),
                _mixed(natural, strangers, rng),
            )
            for condition, new in zip(SHIFTED[1:], parts, strict=True):
                if new:
                    yield Case(pair | {"condition": condition, "draw": draw}, new)


def skewed(domain, rng):
    """The classes are put in random order and thinned more and more.

    The last keeps a quarter of its texts if there are two, which makes 80/20, and else a tenth.
    """
    classes, of_text = np.unique(domain.labels, return_inverse=True)
    kept = rng.permutation(np.geomspace(1, 0.25 if len(classes) == 2 else 0.1, len(classes)))
    return domain.take(rng.random(len(of_text)) < kept[of_text])


def one_class(domain, rng):
    classes, counts = np.unique(domain.labels, return_counts=True)
    large = classes[counts >= _FEWEST_OF_A_CLASS]
    return domain.take(domain.labels == rng.choice(large)) if len(large) else None


def _mixed(domain, strangers, rng):
    count = round(len(domain.keys) * OUT_OF_SCOPE / (1 - OUT_OF_SCOPE))
    added = strangers.take(rng.permutation(len(strangers.keys))[:count])
    return Domain(
        np.r_[domain.keys, added.keys],
        np.r_[domain.labels, added.labels],
        np.concatenate([domain.vectors, added.vectors], axis=1),
        None if domain.logits is None else np.r_[domain.logits, added.logits],
        domain.classes,
    )
