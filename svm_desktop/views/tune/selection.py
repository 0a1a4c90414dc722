"""Which candidate's search is in view and which of its cells the canvas shows."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.search.description import choice_name
from svm_desktop.analysis.search.plan import Candidate, Cell
from svm_desktop.analysis.search.result import SearchResult, ranked
from svm_desktop.contracts.parameters import Settings
from svm_desktop.project.searches import apply_tuning, cell_settings
from svm_desktop.results.headline import bracketed_unit
from svm_desktop.workspace.kept_models import keep_model
from svm_desktop.workspace.search import Searches
from svm_desktop.workspace.trainer import Trainer
from svm_desktop.workspace.workspace import Workspace


class CellSelection(QObject):
    """A picked cell is previewed, but the project changes only on `apply`."""

    changed = Signal()

    def __init__(self, workspace: Workspace, trainer: Trainer, searches: Searches) -> None:
        super().__init__(searches)
        self.workspace, self.searches = workspace, searches
        self.candidate = self._own = Candidate.of(workspace.project.settings)
        self.picked: Cell | None = None
        self.in_view = False
        self._trainer = trainer
        searches.changed.connect(self.changed)
        workspace.opened.connect(self._reset_for_document)
        workspace.project_changed.connect(self._follow_project)
        trainer.changed.connect(self._follow_model)
        self._model_cell = self.model_cell

    @property
    def result(self) -> SearchResult | None:
        return self.searches.kept.of(self.candidate)

    @property
    def unit(self) -> str:
        """The target's, where its column's name gives one."""
        return bracketed_unit(self.workspace.project.roles.label or "")

    @property
    def index(self) -> int | None:
        """The picked cell's place in the result."""
        result = self.result
        return None if result is None or not self.picked else result.cells.index.get(self.picked)

    @property
    def to_apply(self) -> int | None:
        """The cell that Apply would take: the picked one, or else the best."""
        result, index = self.result, self.index
        return result.best if result is not None and index is None else index

    @property
    def is_applied(self) -> bool:
        project = self.workspace.project
        return project.tuned is not None and self._settings_of(self.to_apply) == project.settings

    @property
    def model_cell(self) -> Cell | None:
        """Where the project's own model lies among the cells."""
        result, settings = self.result, self.workspace.project.settings
        if result is None or Candidate.of(settings) != self.candidate:
            return None
        values = {name: getattr(settings, name) for name in result.axes}
        if values.get("gamma") == "scale":
            trained = self.workspace.document.trained
            if trained is None or trained[0].settings.gamma != "scale":
                return None
            values["gamma"] = trained[1].expansions.kernel.gamma
        return Cell(values)

    def show_candidate(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self.pick(None if self.result is None else self.result.best)

    def show_kernel(self, kernel: str) -> None:
        self.show_candidate(self.candidate._replace(kernel=kernel))

    def show_winner(self, among: Sequence[SearchResult]) -> None:
        if among:
            self.show_candidate(ranked(among)[0].candidate)

    def pick(self, index: int | None) -> None:
        result = self.result
        self.picked = None if result is None or index is None else result.cell(index)
        self._preview()
        self.changed.emit()

    def set_in_view(self, in_view: bool) -> None:
        """Other pages always show the project's own model."""
        if in_view != self.in_view:
            self.in_view = in_view
            self._preview()
            self.changed.emit()

    def apply(self) -> None:
        result, index = self.result, self.to_apply
        settings = self._settings_of(index)
        if result is None or index is None or settings is None:
            return
        plan = self.searches.kept.plan_behind(result)
        label = f"Apply {choice_name(result, index, result.candidate != self._own)}"
        self.workspace.edit(label, lambda project: apply_tuning(project, settings, plan))
        keep_model(self.workspace)
        self.pick(index)
        self._trainer.catch_up()  # Even where edits wait for Train: this one asks for a model.

    def _settings_of(self, index: int | None) -> Settings | None:
        result = self.result
        if result is None or index is None:
            return None
        return cell_settings(self.workspace.project, result, result.cell(index))

    def _preview(self) -> None:
        self._trainer.preview(self._settings_of(self.index) if self.in_view else None)

    def _follow_project(self) -> None:
        """An edit ends the preview, and a new kernel or step brings its own search into view."""
        self.picked = None
        if (own := Candidate.of(self.workspace.project.settings)) != self._own:
            self.candidate = self._own = own
        self.changed.emit()

    def _follow_model(self) -> None:
        if (cell := self.model_cell) != self._model_cell:
            self._model_cell = cell
            self.changed.emit()

    def _reset_for_document(self) -> None:
        self.candidate = self._own = Candidate.of(self.workspace.project.settings)
        self.picked = None
