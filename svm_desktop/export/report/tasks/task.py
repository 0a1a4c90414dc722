"""The parts of a report that a task supplies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.tasks.estimates import Estimate
from svm_desktop.analysis.tasks.metrics import METRICS
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.export.outcome import output_scale
from svm_desktop.export.report.table import Facts, ReportTable, Tile
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation


class TaskReport(ABC):
    """`kind` precedes the word "report". `label_title` names the column that is predicted, and
    `weighed` is the bound that a row's weight multiplies. `reference` is a key of REFERENCES."""

    kind: ClassVar[str]
    reference: ClassVar[str]
    regulariser: ClassVar[str] = "C"
    label_title: ClassVar[str] = "Label"
    weighed: ClassVar[str] = "C"

    def __init__(self, fit: Fit) -> None:
        self.fit, self.model, self.settings = fit, fit.model, fit.model.settings
        self.label = fit.project.roles.label

    @property
    def activity(self) -> str:
        """Completes "… with a support vector classifier"."""
        return f"Predicting “{self.label}”"

    @property
    def headline_name(self) -> str:
        """Follows "held-out" or "training"."""
        return METRICS[self.model.task.metrics[0]].noun

    @property
    def is_stratified(self) -> bool:
        return len(self.fit.dataset.strata.names) > 1

    @abstractmethod
    def purpose(self) -> str:
        """Completes "The model was developed … from 4 features of 150 observations"."""

    @abstractmethod
    def tiles(self, held_out: HeldOut) -> list[Tile]:
        """What the headline is read against."""

    @abstractmethod
    def outcome_sentences(self) -> Iterable[str]:
        """How the target is distributed."""

    @abstractmethod
    def output(self) -> str:
        """What the model says of a new row."""

    @abstractmethod
    def metric_sentences(self, held_out: HeldOut) -> Iterable[str]:
        """For the methods: what was measured."""

    @abstractmethod
    def score_sentences(self, held_out: HeldOut) -> Iterable[str]: ...

    @abstractmethod
    def data_table(self) -> ReportTable: ...

    def estimates(self, held_out: HeldOut) -> list[Estimate]:
        """The scores that have intervals."""
        return list(held_out.estimates)

    def imbalance(self) -> str:
        """What was done about classes of unequal size."""
        return ""

    def baseline_sentences(self) -> Iterable[str]:
        return ()

    def model_sentences(self) -> Iterable[str]:
        return ()

    def model_facts(self) -> Facts:
        return []

    def machine_table(self) -> ReportTable:
        (machine,), (origin, unit) = self.model.expansions.machines, output_scale(self.model)
        bounded = int(machine.bounded.sum())
        counts = [f"{len(machine.support) - bounded:,}", f"{bounded:,}"]
        line = [*counts, typeset_number(origin + unit * machine.intercept)]
        return ReportTable("Machine", ["Free vectors", "Bounded vectors", "b"], [line], words=0)

    def more_scores(self, held_out: HeldOut) -> list[tuple[str, str, str]]:
        """The title, meaning and value of each, besides the task's metrics."""
        return []

    def score_tables(self, evaluation: Evaluation) -> list[ReportTable]:
        return []

    def confusion_rows(self, held_out: HeldOut) -> list[tuple[str, list[tuple[int, float]]]]:
        return []
