"""The divergences. A new one is a function of a `Pair`, or a kernel, and an entry here."""

from typing import NamedTuple


class Measure(NamedTuple):
    """`title` and `meaning` are for the report. The MMD under a kernel also gets p-values."""

    function: str
    title: str
    meaning: str
    is_kernel: bool = False
    has_gradient: bool = True


MEASURES = {
    "coral": Measure(
        "layershift.measures.moments:coral",
        "CORAL",
        "Difference of the covariances. Raw: grows with the activations' scale.",
    ),
    "coral_relative": Measure(
        "layershift.measures.moments:coral_relative",
        "Relative CORAL",
        "Do the shapes differ? Scale-free, blind to a shift.",
    ),
    "cmd": Measure(
        "layershift.measures.moments:cmd",
        "CMD",
        "Difference of five moments, relative to the range of the activations.",
    ),
    "cmd_unscaled": Measure(
        "layershift.measures.moments:cmd_unscaled",
        "Unscaled CMD",
        "Difference of five moments. Raw.",
    ),
    "mk_mmd": Measure(
        "layershift.measures.mmd:gaussian_mixture",
        "MK-MMD",
        "Distance of the distributions under 17 Gaussian kernels. Scale-free.",
        is_kernel=True,
    ),
    "variance_share": Measure(
        "layershift.measures.moments:variance_share",
        "Variance share",
        "How much of the variation is domain? Scale-free.",
    ),
    "a_distance": Measure(
        "layershift.measures.divergences:a_distance",
        "A-distance",
        "Can the domains be told apart? 0 is chance, 2 is always.",
        has_gradient=False,
    ),
    "mmd_energy": Measure(
        "layershift.measures.mmd:energy",
        "Energy MMD",
        "Distance of the distributions under the energy kernel. Raw.",
        is_kernel=True,
    ),
    "mmd_laplacian": Measure(
        "layershift.measures.mmd:laplacian",
        "Laplacian MMD",
        "Distance under a Laplacian kernel. Scale-free.",
        is_kernel=True,
    ),
    "mmd_rational_quadratic": Measure(
        "layershift.measures.mmd:rational_quadratic",
        "Rational quadratic MMD",
        "Distance under that kernel. Scale-free.",
        is_kernel=True,
    ),
    "sliced_wasserstein": Measure(
        "layershift.measures.wasserstein:sliced_wasserstein",
        "Sliced Wasserstein",
        "Transport along random directions. Raw.",
    ),
}
