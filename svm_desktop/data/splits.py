"""Which rows are held out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Validation:
    method: str = "kfold"
    folds: int = 5
