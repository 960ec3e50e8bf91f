"""Each export parted at four dates, into labelled texts and the periods after them."""

import pandas as pd
from exports import assessed, export, vectors

PERIODS = {"crisislex_t26": "D", "crisislex_t6": "D", "election": "W"}
CUTS = (0.15, 0.3, 0.45, 0.6)  # as shares of an export's rows
FEWEST_TEXTS = 60


def series():
    """The keys of each, its labelled side, the side of each period, and their assessment."""
    for name, unit in PERIODS.items():
        rows = export(name)
        layers, periods = vectors(name, rows["text"]), rows["created"].dt.to_period(unit)
        for cut in CUTS:
            is_earlier = periods < periods[int(cut * len(rows))]
            if rows["label"][is_earlier].nunique() < 2:  # one account's tweets begin in April
                continue
            labelled = rows[is_earlier], layers[:, is_earlier]
            new = {
                str(period): (own, layers[:, own.index])
                for period, own in rows[~is_earlier].groupby(periods)
                if len(own) >= FEWEST_TEXTS
            }
            yield {"export": name, "cut": cut}, labelled, new, assessed(labelled, new)


def is_right(found, new):
    """For each period, whether the classifier is right on each row that is assessed."""
    predicted = found.tables({})["predictions"].set_index(["domain", "row"])["predicted"]
    return {
        name: pd.Series(rows["label"].to_numpy()).eq(predicted[name]).loc[found.rows[name]]
        for name, (rows, _) in new.items()
    }
