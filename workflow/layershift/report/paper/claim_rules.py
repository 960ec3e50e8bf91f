"""The rules of docs/methods.md. Curves are [splits, layers], from layer 1 up."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from layershift.report.wording import layers_named

MOST = 0.8
_CLEAR_RISE, _NO_RISE = 0.6, 0.3
_NMI_MARGIN = 0.05
_TIE = 0.01


class Judgement(NamedTuple):
    verdict: str
    evidence: str


def _by_splits(supports: np.ndarray, refutes: np.ndarray, evidence: str) -> Judgement:
    verdict = "holds" if supports.mean() >= MOST else "fails" if refutes.mean() >= MOST else "mixed"
    tally = f"{supports.sum()} of {len(supports)} splits for, {refutes.sum()} against"
    return Judgement(verdict, f"{evidence}; {tally}.")


def _too_shallow(needed: int) -> Judgement:
    return Judgement("not run", f"The rule needs {needed} layers or more.")


def trend(curves: np.ndarray) -> np.ndarray:
    """Each curve's Spearman correlation with depth; 0 for a flat one."""
    depth = np.arange(curves.shape[1])
    return np.array([np.corrcoef(depth, rankdata(c))[0, 1] if np.ptp(c) else 0 for c in curves])


def rises_with_depth(curves: np.ndarray, measure: str) -> Judgement:
    if curves.shape[1] < 3:
        return _too_shallow(3)
    rho = trend(curves).round(9)
    rises, does_not = rho >= _CLEAR_RISE, rho < _NO_RISE
    evidence = f"Spearman's ρ with depth is {rho.mean():.2f}"
    if measure == "mk_mmd":
        return _by_splits(does_not, rises, f"The paper claims no clear rise here. {evidence}")
    return _by_splits(rises, does_not, evidence)


def last_layer_drops(curves: np.ndarray, measure: str) -> Judgement:
    if curves.shape[1] < 2:
        return _too_shallow(2)
    before, last = curves[:, -2], curves[:, -1]
    evidence = f"From {before.mean():.3g} to {last.mean():.3g} at the last layer"
    return _by_splits(last < before - _TIE * np.abs(before), last >= before, evidence)


def upper_layers_cluster(curves: np.ndarray, measure: str) -> Judgement:
    if (half := curves.shape[1] // 2) == 0:
        return _too_shallow(2)
    lower, upper = curves[:, :half].mean(axis=1), curves[:, -half:].mean(axis=1)
    evidence = f"Mean NMI is {lower.mean():.2f} in the lower half, {upper.mean():.2f} in the upper"
    return _by_splits(upper > lower + _NMI_MARGIN, upper <= lower, evidence)


def roberta_is_flat(curves: np.ndarray, baseline: np.ndarray) -> Judgement:
    if curves.shape[1] < 2:
        return _too_shallow(2)
    raw = [c.std(axis=1) for c in (curves, baseline)]
    relative = [
        c.std(axis=1) / np.maximum(np.abs(c).mean(axis=1), 1e-300) for c in (curves, baseline)
    ]
    in_raw, in_relative = raw[0] < raw[1], relative[0] < relative[1]
    evidence = (
        f"The standard deviation over layers is {raw[0].mean():.3g} against {raw[1].mean():.3g}, "
        f"and relative to the mean {relative[0].mean():.2f} against {relative[1].mean():.2f}"
    )
    return _by_splits(in_raw & in_relative, ~(in_raw | in_relative), evidence)


# How a model stands to its baseline at one layer, in words and as a test.
RELATIONS: dict[str, tuple[str, Callable[[np.ndarray, np.ndarray], np.ndarray]]] = {
    "larger_is_lower": ("Below", lambda model, base: model < base),
    "distilled_is_higher": ("Above", lambda model, base: model > base),
    "adapted_is_higher": (
        "Above, or within 5% of,",
        lambda model, base: model >= base - 0.05 * np.abs(base),
    ),
}


def compare_models(
    claim: str, curves: np.ndarray, baseline: np.ndarray, alignment: str
) -> Judgement:
    words, relation = RELATIONS[claim]
    layers = min(curves.shape[1], baseline.shape[1])
    share = relation(*(_aligned(c, layers, alignment) for c in (curves, baseline))).mean(axis=1)
    evidence = f"{words} the baseline at {share.mean():.0%} of {layers} comparable layers"
    return _by_splits(share >= MOST, (1 - share).round(9) >= MOST, evidence)


def _aligned(curves: np.ndarray, layers: int, alignment: str) -> np.ndarray:
    if alignment == "index":
        return curves[:, :layers]
    depths, wanted = (np.arange(1, count + 1) / count for count in (curves.shape[1], layers))
    return np.array([np.interp(wanted, depths, curve) for curve in curves])


def probes_peak_together(
    best: Sequence[int], tied: Sequence[Sequence[int]], layers: int
) -> Judgement:
    """`best` and `tied` are given for the source domain and then for the other."""
    evidence = (
        f"The best is layer {best[0]} in the source domain (tied: {layers_named(tied[0])}) "
        f"and layer {best[1]} here (tied: {layers_named(tied[1])})."
    )
    if set(tied[0]).isdisjoint(tied[1]):
        return Judgement("fails", evidence)
    if max(map(len, tied)) > layers / 2:
        return Judgement("mixed", f"{evidence} Too many layers tie to place the peak.")
    return Judgement("holds" if best[0] == best[1] else "mixed", evidence)
