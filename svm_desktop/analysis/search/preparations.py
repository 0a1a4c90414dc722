"""Preparations as the values of a search's axis: what they are called, and what they select."""

from __future__ import annotations

from typing import NamedTuple

from svm_desktop.analysis.search.plan import Steps
from svm_desktop.contracts.steps import make_step, parse_step


class FeatureSelection(NamedTuple):
    """Keeps `k` features, ranked `by` a method of the step `select`."""

    k: int
    by: str

    @property
    def step(self) -> str:
        return make_step("select", k=self.k, by=self.by).text


def selection_in(steps: Steps) -> FeatureSelection | None:
    """That of the last step, which decides how many features the machines see."""
    if steps and (last := parse_step(steps[-1])).name == "select":
        return FeatureSelection(last["k"], last["by"])
    return None


def without_selection(steps: Steps) -> Steps:
    return steps[:-1] if selection_in(steps) else steps


def preparation_name(steps: Steps) -> str:
    return " + ".join(parse_step(text).summary for text in steps) or "No steps"
