"""The tables of an assessment. The Snakefile imports these, so they need nothing heavy."""

from layershift.tables import Table

ESTIMATES = Table(
    "estimates",
    assessment=str,
    domain=str,
    estimator=str,
    metric=str,
    value=float,
    low=float,
    high=float,
)
PREDICTIONS = Table(
    "predictions",
    assessment=str,
    domain=str,
    row=int,
    predicted=str,
    confidence=float,
    error_probability=float,
    corrected=str,
    label=str,
    source=str,
    text=str,
    out_of_scope=float,
)
CLASS_SHARES = Table(
    "class_shares",
    assessment=str,
    domain=str,
    label=str,
    labelled=float,
    labelled_predicted=float,
    predicted=float,
    estimated=float,
    measured=float,
    estimated_low=float,
    estimated_high=float,
)
ASSESSED = Table(
    "assessed",
    assessment=str,
    domain=str,
    classifier=str,
    labelled_texts=int,
    labelled_confidence=float,
    texts=int,
    confidence=float,
    labels=int,
    changed=int,
    truncated=float,
    remote=float,
    out_of_scope=float,
    risen_class=str,
    basis=str,
    measuring_labels=int,
    labels_cover=float,
    reference_rows=int,
    left_out=int,
    conflicts=int,
    first_conflict=str,
    label_sample=str,
)
LOSSES = Table(
    "losses",
    assessment=str,
    domain=str,
    kind=str,
    name=str,
    **dict.fromkeys(("share", "accuracy", "other_accuracy", "share_of_loss", "p_value"), float),
)
TABLES = (ESTIMATES, PREDICTIONS, CLASS_SHARES, ASSESSED, LOSSES)
