"""A feature set's stored records under both protocols, as the tables and figures read them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import Source


@dataclass(frozen=True)
class SetView:
    """`records` holds the protocols that ran, nested last."""

    name: str
    records: dict[Source, dict[str, Any]]

    @property
    def main(self) -> dict[str, Any]:
        return list(self.records.values())[-1]

    @property
    def title(self) -> str:
        return self.main["title"]

    def feature(self, at: int) -> str:
        return self.main["features"][at]

    def frequency(self, source: Source) -> dict[int, float]:
        """The percentage of all winners that hold each feature, the most frequent first."""
        selections, shares = self.records[source]["selections"], dict[int, float]()
        for each in selections:
            for at, share in zip(each["winning"], each["frequency"], strict=True):
                shares[at] = shares.get(at, 0) + 100 * share / len(selections)
        return dict(sorted(shares.items(), key=lambda entry: -entry[1]))

    def folds_in_which(self, source: Source, fate: str) -> Counter[int]:
        """How often each feature was `selected`, or `dropped` by the missing-value filter."""
        selections = self.records[source]["selections"] if source in self.records else []
        return Counter(at for each in selections for at in each[fate])


def set_views(comparison: Comparison) -> list[SetView]:
    ran = {source: fit.details["sets"] for source, fit in comparison.ran.items()}
    return [
        SetView(name, {source: sets[name] for source, sets in ran.items()})
        for name in sorted(comparison.fits[-1].details["sets"])
    ]
