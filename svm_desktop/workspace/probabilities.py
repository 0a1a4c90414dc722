"""Gives the trained model its probabilities, a moment after each fit, while they are asked for."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.calibrating import held_out_values, likelier_notes, with_sigmoids
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import Progress
from svm_desktop.export.predictions import probability_columns
from svm_desktop.results.fit import Fit
from svm_desktop.solver import Calibration, HeldOutValues
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.result_columns import ResultColumn
from svm_desktop.workspace.trainer import Trainer
from svm_desktop.workspace.workspace import Workspace

NOTE = "note"
_NOTE_TIP = (
    "Says where another class is likelier than the predicted one. The prediction follows the "
    "boundary, and P = ½ need not lie on it."
)


@dataclass(frozen=True, eq=False)
class Calibrated:
    """`shares` covers each row of the table. A saved model comes with no `values`."""

    model: Model
    values: HeldOutValues | None
    shares: Floats


class Probabilities(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, trainer: Trainer) -> None:
        super().__init__(workspace)
        self.calibrated = BackgroundResult[Calibrated](workspace, "Calibrating probabilities")
        self.sigmoids = BackgroundResult[tuple[Model, HeldOutValues]](
            workspace, "Finding held-out decision values", active=False
        )
        self._trainer = trainer
        trainer.changed.connect(self._follow)
        self.calibrated.changed.connect(self._give_to_trainer)

    @property
    def wanted(self) -> bool:
        return self._trainer.target.settings.probability

    def nearest(self, model: Model) -> Calibration | None:
        """The model's calibration or, while that is being fitted, the last one of its kind."""
        if not self.wanted:
            return None
        last = self.calibrated.latest
        alike = last is not None and last.model.strategy == model.strategy
        return model.calibration or (last.model.calibration if last and alike else None)

    def columns(self, fit: Fit) -> list[ResultColumn]:
        """Empty cells while the calibration is under way, so that the table keeps its shape."""
        if not self.wanted:
            return []
        known = self.calibrated.latest
        if known is not None and known.model.calibration is fit.model.calibration and fit.rows:
            shares, notes = (
                known.shares,
                likelier_notes(fit.model, fit.rows.predicted, known.shares),
            )
        else:
            shares = np.broadcast_to(np.nan, (fit.x.shape[0], len(fit.model.classes)))
            notes = np.full(fit.x.shape[0], "", dtype=object)
        named = probability_columns(fit.model.classes, shares).items()
        tip = "The calibrated probability that the row is of this class."
        columns = [ResultColumn(name, tip, values) for name, values in named]
        return [*columns, ResultColumn(NOTE, _NOTE_TIP, notes)]

    def _follow(self) -> None:
        fit, settings = self._trainer.current, self._trainer.target.settings
        if fit is not None and fit.model.settings != settings:
            # This comes back here, with a model that no longer has the old calibration.
            self._trainer.amend(replace(fit.model, settings=settings, calibration=None))
        elif fit is None or not settings.probability:
            self.calibrated.suspend()
        else:
            key = (fit.model.expansions, settings.calibration)
            self.calibrated.request(key, partial(_calibrated, fit))
            if fit.model.calibration is None and self.calibrated.value is not None:
                self._give_to_trainer()

    def _give_to_trainer(self) -> None:
        done, fit = self.calibrated.value, self._trainer.current
        if done is None or fit is None or not self.wanted:
            self.sigmoids.suspend()
        else:
            self.sigmoids.request(done, partial(_with_values, done, fit))
            self._trainer.amend(done.model)
        self.changed.emit()


def _calibrated(fit: Fit, progress: Progress) -> Calibrated:
    model, values = fit.model, None
    if model.calibration is None:
        values = held_out_values(model, fit.dataset, progress.part(0, 0.9))
        model = with_sigmoids(model, fit.dataset, values, progress)
    shares = model.probabilities(fit.x, progress.part(0.9, 1))
    return Calibrated(model, values, shares)


def _with_values(done: Calibrated, fit: Fit, progress: Progress) -> tuple[Model, HeldOutValues]:
    return done.model, done.values or held_out_values(done.model, fit.dataset, progress)
