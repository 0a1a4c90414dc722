"""A model together with the project that it was trained on."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter

import numpy as np

from svm_desktop.analysis.calibrating import with_held_out
from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.rows import RowResults, reclassified, row_results
from svm_desktop.analysis.preparation.sparse_steps import scaling_notes
from svm_desktop.analysis.preparation.steps import Doubt
from svm_desktop.contracts.arrays import Floats, Ints, Matrix
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.time_left import with_time_left
from svm_desktop.project.changes import Changes, changes_of
from svm_desktop.project.state import Project
from svm_desktop.solver import TOLERANCE, WarmStart


@dataclass(frozen=True, eq=False)
class Fit:
    """`x` (encoded) and `rows` cover every row of the project's table, in order.

    `rows` is None while the solver is still at work; `seconds` is None for a loaded model.
    `class_scores` are kept where the answers of many classes may need them.
    """

    project: Project
    dataset: Dataset
    model: Model
    x: Matrix
    rows: RowResults | None
    seconds: float | None = None
    doubts: tuple[Doubt, ...] = ()
    class_scores: Floats | None = None

    @property
    def preparation_notes(self) -> list[str]:
        """Where the steps had to adapt, a sentence each."""
        scaling = scaling_notes(self.dataset.features, self.model.settings.scaling)
        notes = [*self.model.preparation.notes, *scaling]
        return [*notes, *(doubt.sentence for doubt in self.doubts)]

    @cached_property
    def class_colours(self) -> Ints:
        """Each of the model's classes as a place in the project's palette."""
        return self.project.colours_of(self.model.classes)

    @cached_property
    def changes(self) -> Changes:
        return changes_of(self.project)

    @property
    def training_accuracy(self) -> float:
        if self.rows is None:
            return np.nan
        return 1 - float(self.rows.wrong.sum()) / len(self.model.training_rows)

    @property
    def machine_outputs(self) -> Floats:
        """Of every row, before any threshold. Only for a finished fit that has a confidence."""
        if self.class_scores is not None:
            return self.class_scores
        assert self.rows is not None
        f = self.rows.f[:, None]
        return f if self.model.task.is_numeric else self.model.strategy.scores(f)

    def for_project(self, project: Project) -> Fit:
        """For a project with the same machines, whose threshold or confidence may differ."""
        model, rows = self.model.deciding_as(project.settings), self.rows
        if rows is not None and model.rule.threshold != self.model.rule.threshold:
            rows = reclassified(rows, model, self.dataset.target)
        if project is self.project and model is self.model:
            return self
        fit = replace(self, project=project, model=model, rows=rows)
        if model is not self.model and project.same_data(self.project):
            object.__setattr__(fit, "changes", self.changes)  # A drag need not compare the rows.
        return fit


def fit_project(project: Project, previous: Fit | None = None, progress: Progress = SILENT) -> Fit:
    """Train, starting from the previous solution, and publish unfinished Fits on the way."""
    if (
        previous
        and previous.rows
        and previous.project.same_model(project)
        and (not previous.model.can_decide(project.settings))
    ):
        model = previous.for_project(project).model
        return finished_fit(project, previous.dataset, model, previous.seconds, progress)
    unchanged = previous is not None and previous.project.same_data(project)
    dataset = previous.dataset if previous and unchanged else project.dataset()
    encoded: list[Matrix] = []

    def publish(model: Model) -> None:
        if not encoded:
            encoded.append(model.preparation.transform(dataset.features, progress.quiet()))
        progress.publish(Fit(project, dataset, model, encoded[0], None))

    # What is slow in the steps is remembered for the next fit, so only the solver is timed.
    prepared = dataset.prepared(project.settings, progress)
    progress = with_time_left(progress, "Training")
    progress.report(0)
    share = 0.25 if project.settings.needs_held_out else 0.9
    began = time.perf_counter()
    train = partial(
        fit_model,
        dataset,
        project.settings,
        prepared=prepared,
        start=_warm_start(previous, project, dataset),
        progress=progress.part(0, share, publish if progress.wants_partials else None),
    )
    model = train(tolerance=project.tolerance)
    if not model.converged and project.tolerance < TOLERANCE:
        model = train()  # Rounding can put a tight tolerance out of reach, as at a huge C.
    seconds = time.perf_counter() - began
    if project.settings.needs_held_out and progress.wants_partials:
        publish(model)
    return finished_fit(project, dataset, model, seconds, progress.part(share, 1))


def finished_fit(
    project: Project,
    dataset: Dataset,
    model: Model,
    seconds: float | None = None,
    progress: Progress = SILENT,
) -> Fit:
    """Apply a model, trained on `dataset`, to each of its rows, with any threshold."""
    share = 0.0 if model.can_decide(model.settings) else 0.9
    model, progress = (
        with_held_out(model, dataset, progress.part(0, share)),
        progress.part(share, 1),
    )
    x, doubts = model.preparation.transform_with_doubts(dataset.features, progress.part(0, 0.5))
    rows = row_results(model, x, dataset.target, progress.part(0.5, 1))
    keeps_scores = model.held_out is not None and len(model.classes) > 2
    scores = model.outputs(x, progress.quiet()) if keeps_scores else None
    return Fit(project, dataset, model, x, rows, seconds, tuple(doubts), scores)


def _warm_start(previous: Fit | None, project: Project, dataset: Dataset) -> WarmStart | None:
    if previous is None or previous.model.task.name != dataset.task.name:
        return None
    if not np.array_equal(previous.model.classes, dataset.classes):
        return None
    alike = attrgetter("kernel", "scaling", "steps", "multiclass", "last_class")
    if (
        alike(previous.project.settings) != alike(project.settings)
        or previous.project.roles != project.roles
    ):
        return None
    labelled = dataset.training_rows
    place = np.full(len(project.ids) + 1, -1, dtype=np.intp)  # The extra -1 is for rows now gone.
    place[labelled] = np.arange(len(labelled))
    now = project.positions(previous.project.ids[previous.model.training_rows])
    return WarmStart(previous.model.expansions, place[now])
