"""Fits a preparation to training rows, one step after another."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from svm_desktop.analysis.preparation import axis, filters, normalising, reduction, words
from svm_desktop.analysis.preparation.cache import Cache
from svm_desktop.analysis.preparation.encoding import fit_one_hot_encoding
from svm_desktop.analysis.preparation.filling import fit_filling
from svm_desktop.analysis.preparation.pipeline import Preparation, apply_step
from svm_desktop.analysis.preparation.scaling import SCALINGS
from svm_desktop.analysis.preparation.sparse_steps import (
    Unpacking,
    fit_sparse_scaling,
    fit_unpacking,
)
from svm_desktop.analysis.preparation.steps import FittedStep, PreparationStep, Training
from svm_desktop.analysis.tasks.task import Task
from svm_desktop.contracts.arrays import Floats, Matrix
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.steps import Step, parse_step, text_columns
from svm_desktop.data.features import Features

FITS: dict[str, Callable[[Step, Features, Training], FittedStep]] = {
    "crop": axis.fit_cropping,
    "cut": axis.fit_cropping,
    "snv": normalising.fit_snv,
    "msc": normalising.fit_msc,
    "savgol": filters.fit_savgol,
    "baseline": filters.fit_baseline,
    "normalise": normalising.fit_normalisation,
    "log": normalising.fit_logarithm,
    "words": words.fit_words,
    "pca": reduction.fit_pca,
    "select": reduction.fit_selection,
}


class PlannedStep(NamedTuple):
    """Steps with the same `text` make the same of the same rows."""

    text: str
    fit: PreparationStep
    uses_target: bool = False


def steps_for(settings: Settings) -> list[PlannedStep]:
    # Encoding follows scaling: a standardised rare word would outweigh every measurement.
    steps, scaling = list(map(parse_step, settings.steps)), settings.scaling
    scalings = [PlannedStep(scaling, fit) for fit in SCALINGS[scaling]]
    if scalings:
        unpacking = PlannedStep("unpack to scale", partial(fit_unpacking, None))
        sparse = PlannedStep("scale_sparse", partial(fit_sparse_scaling, scaling))
        scalings = [unpacking, *scalings, sparse]
    return [
        *_steps_before_scaling(settings),
        *scalings,
        *(_planned(step) for step in steps if step.name == "words"),
        PlannedStep("one_hot", fit_one_hot_encoding),
        *(_planned(step) for step in steps if step.kind.after_scaling),
    ]


def _steps_before_scaling(settings: Settings) -> list[PlannedStep]:
    free_text, steps = text_columns(settings.steps), map(parse_step, settings.steps)
    measured = [step for step in steps if not step.kind.after_scaling and step.name != "words"]
    return [
        PlannedStep(f"fill{free_text}", partial(fit_filling, free_text=free_text)),
        *(PlannedStep("unpack", partial(fit_unpacking, step)) for step in measured[:1]),
        *map(_planned, measured),
    ]


def _planned(step: Step) -> PlannedStep:
    return PlannedStep(step.text, partial(FITS[step.name], step), step.kind.uses_target)


class Prepared(NamedTuple):
    """The encoded training rows and, if there were any, test rows. Neither may be changed."""

    preparation: Preparation
    x: Matrix
    x_test: Matrix | None


@dataclass(frozen=True, eq=False)
class _Stage:
    """The rows after some first `steps`. `given` are the training rows before any changed them."""

    x: Features
    test: Features | None
    given: Features
    steps: tuple[FittedStep, ...] = ()
    notes: tuple[str, ...] = ()
    shared: dict[str, Any] = field(default_factory=dict)


class Preparer:
    """Prepares one set of training rows in any number of ways. `test` rows are only transformed.

    Settings that begin with the same steps share those steps' work, within `memory` bytes.
    """

    def __init__(
        self,
        x: Features,
        task: Task,
        target: np.ndarray,
        test: Features | None = None,
        memory: int = 0,
        weights: Floats | None = None,
    ) -> None:
        self._start, self._task, self._target = _Stage(x, test, x), task, target
        self._weights = weights
        self._low, self._high = np.fmin.reduce(x.numbers), np.fmax.reduce(x.numbers)
        self._empty = frozenset(compress(x.schema.numeric, np.isnan(self._low).tolist()))
        self._categories = tuple(text.words_in_use() for text in x.texts)
        self._stages = Cache[_Stage](memory)

    def with_target(self, target: np.ndarray) -> Preparer:
        """For the same rows with shuffled labels. It shares the steps that never saw a label."""
        other = copy(self)
        other._target = target
        if self._task.is_numeric:  # It is standardised by its own mean and deviation.
            other._task = self._task.restricted_to(target)[0]
        return other

    def prepare(self, settings: Settings, progress: Progress = SILENT) -> Prepared:
        stage = self._through(steps_for(settings), progress)
        schema, notes = self._start.x.schema, tuple(dict.fromkeys(stage.notes))
        free_text, columns = (
            text_columns(settings.steps),
            zip(schema.text, self._categories, strict=True),
        )
        categories = tuple(() if name in free_text else own for name, own in columns)
        return Prepared(
            Preparation(schema, self._low, self._high, categories, stage.steps, notes),
            stage.x.numbers,
            None if stage.test is None else stage.test.numbers,
        )

    def before_scaling(self, settings: Settings, progress: Progress = SILENT) -> Features:
        """The test rows, or else the training rows, after the steps on the measured columns.

        These need no label, and the columns still have their own names.
        """
        stage = self._through(_steps_before_scaling(settings), progress)
        return stage.x if stage.test is None else stage.test

    def _through(self, steps: list[PlannedStep], progress: Progress) -> _Stage:
        stage, texts, saw_target = self._start, tuple[str, ...](), False
        for step in steps:
            texts, saw_target = (*texts, step.text), saw_target or step.uses_target
            if (after := self._stages.get(texts)) is None:
                after = self._after(stage, step.fit, progress)
                if not saw_target and after is not stage:
                    self._stages.put(texts, after, _size(after))
            stage = after
        return stage

    def _after(self, stage: _Stage, fit: PreparationStep, progress: Progress) -> _Stage:
        given, notes = stage.given, list(stage.notes)
        known = self._task, self._target, given, self._empty
        step = fit(stage.x, Training(*known, progress, notes, stage.shared, self._weights))
        if step is None:
            return stage
        step.output_schema(stage.x.schema)  # Too many columns are refused before they are made.
        x = apply_step(step, stage.x, progress)
        test = None if stage.test is None else apply_step(step, stage.test, progress)
        given = x if isinstance(step, Unpacking) else given
        return _Stage(x, test, given, (*stage.steps, step), tuple(notes))


def _size(stage: _Stage) -> int:
    return sum(rows.nbytes for rows in (stage.x, stage.test) if rows is not None)
