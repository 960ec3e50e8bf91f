"""Which of several classifiers is the best on a domain, and which cannot be told from it."""

from typing import NamedTuple

import pandas as pd


class RankingVerdict(NamedTuple):
    """`rows` are one domain's of `ranking`, the best first."""

    rows: pd.DataFrame

    @property
    def best(self) -> str:
        return str(self.rows["assessment"].iloc[0])

    @property
    def tied(self) -> list[str]:
        """The others that may be as good."""
        return list(self.rows["assessment"][self.rows["high"] >= 0])
