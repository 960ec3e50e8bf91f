"""The estimators of a classifier's scores on texts without labels.

A new one is a function of two `Predictions`, the labelled and the new, and an entry here.
"""

from typing import Literal, NamedTuple

Need = Literal["scores", "features", "one label"]


class Estimator(NamedTuple):
    """It is skipped unless the predictions offer all that it `needs`.

    `assumes_shares` says that it takes the class shares to be those of the labelled texts.
    """

    title: str
    function: str
    needs: tuple[Need, ...] = ()
    assumes_shares: bool = False


_IN = "layershift.assessment.estimators"

ESTIMATORS = {
    "default": Estimator("layershift", f"{_IN}:default"),
    "no_change": Estimator("no change", f"{_IN}:no_change"),
    "doc": Estimator("DoC", f"{_IN}:doc", ("scores",)),
    "atc": Estimator("ATC", f"{_IN}:atc", ("scores", "one label")),
    "cot": Estimator("COT", f"{_IN}:cot", ("scores", "one label"), assumes_shares=True),
    "cott": Estimator("COTT", f"{_IN}:cott", ("scores", "one label"), assumes_shares=True),
    "layers": Estimator("layers", f"{_IN}:layers", ("features",)),
    "aligned": Estimator("aligned layers", f"{_IN}:aligned", ("features",), assumes_shares=True),
}
# These can be compared whatever has happened to the class shares.
COMPARABLE = [n for n, each in ESTIMATORS.items() if n != "no_change" and not each.assumes_shares]
