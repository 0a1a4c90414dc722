"""Which cells a search tries and how it scores them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchPlan:
    score: str = "accuracy"
