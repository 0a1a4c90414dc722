"""What the panes of the Evaluate page share: their base classes, and the choice of a class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QWidget

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.tasks.choosing import TASK_TYPES
from svm_desktop.contracts.parameters import TASKS
from svm_desktop.contracts.wording import label_texts
from svm_desktop.project.state import Project
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.missing_fit import missing_fit
from svm_desktop.views.plots import Plot
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import STRETCH, captioned, hbox, vbox
from svm_desktop.views.widgets.text import describe, plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.scores import Scores


def blocker_of(result: BackgroundResult[Any]) -> Notice | None:
    if result.value is not None:
        return None
    if result.problem is not None:
        return Notice(str(result.problem))
    if result.stopped:
        return Notice(f"{result.title} was cancelled.", "Start again", result.retry)
    return Notice(f"{result.title}…")


class MessageOverlay(QWidget):
    """Old results show through it faintly, so that a drag does not make the page flash."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.opaque = True
        self._blocker = Notice("")
        self.message = plain_label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = QPushButton()
        self.button.clicked.connect(self._fix)
        layout = vbox(STRETCH, self.message, parent=self, margins=(60, 0, 60, 0))
        layout.addWidget(self.button, 0, Qt.AlignmentFlag.AlignCenter)
        layout.addStretch()

    def show_blocker(self, blocker: Notice, opaque: bool) -> None:
        self._blocker, self.opaque = blocker, opaque
        self.message.setText(blocker.text)
        self.button.setText(blocker.fix)
        describe(self.button, blocker.fix, blocker.text)
        self.button.setVisible(bool(blocker.fix))
        self.show()
        self.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = self.palette().window().color()
        colour.setAlphaF(1 if self.opaque else 0.8)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour)

    def _fix(self) -> None:
        if self._blocker.apply is not None:
            self._blocker.apply()


class ResultView(QWidget):
    """Its `details` are worked out only while it is in view.

    It lays itself out in `body`; a control that must stay within reach goes in `top_bar`.
    """

    def __init__(self, details: Sequence[BackgroundResult[Any]]) -> None:
        super().__init__()
        self._details = details
        self.body, self.overlay = QWidget(), MessageOverlay(self)
        self.top_bar = QHBoxLayout()
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(self.top_bar, 0, 0)
        layout.addWidget(self.body, 1, 0)
        layout.addWidget(self.overlay, 1, 0)
        layout.setRowStretch(1, 1)
        self.refresh_soon = Throttle(self.refresh, self, 30).request
        for detail in details:
            detail.changed.connect(self.refresh_soon)

    def refresh(self) -> None:
        raise NotImplementedError

    def is_being_used(self, plot: Plot) -> bool:
        """Whether a plot that edits must keep the mouse and keys while a result is awaited."""
        return False

    def show_blocker(self, blocker: Notice | None, opaque: bool = True) -> None:
        """Cover the body, or with None uncover it."""
        for plot in self.body.findChildren(Plot):
            # An old picture must not be exported.
            plot.setEnabled(blocker is None or self.is_being_used(plot))
        if blocker is None:
            self.overlay.hide()
        else:
            self.overlay.show_blocker(blocker, opaque)

    def showEvent(self, event: QShowEvent) -> None:
        for detail in self._details:
            detail.set_active(True, self)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        for detail in self._details:
            detail.set_active(False, self)


class Pane(ResultView):
    """It has a tab only for the `tasks` that it serves, and there only where it `applies_to`."""

    tasks: ClassVar[tuple[str, ...]] = tuple(TASKS)

    def __init__(self, scores: Scores, details: Sequence[BackgroundResult[Any]]) -> None:
        super().__init__(details)
        self.scores = scores
        self._presented = False
        scores.changed.connect(self.refresh_soon)

    @staticmethod
    def applies_to(project: Project) -> bool:
        return True

    @classmethod
    def has_tab(cls, project: Project) -> bool:
        return project.settings.task in cls.tasks and cls.applies_to(project)

    def blocker(self) -> Notice | None:
        return next(filter(None, map(blocker_of, self._details)), None)

    def hides_old_results(self) -> bool:
        """Whether a blocker covers them, since they could be taken for new ones, or exported."""
        return False

    def awaited_nested(self, evaluation: Evaluation) -> Notice | None:
        return blocker_of(self.scores.nested) if evaluation.awaits_nested else None

    def present(self, evaluation: Evaluation) -> None:
        """Called only when there is no blocker."""
        raise NotImplementedError

    def refresh(self) -> None:
        evaluation, trainer = self.scores.current, self.scores.trainer
        self._presented &= self.scores.latest is not None
        if not self.isVisible() or not self.has_tab(trainer.target):
            return
        if evaluation is not None:
            blocker = self.blocker()
        elif trainer.current is not None:
            blocker = blocker_of(self.scores.plain)
        else:
            blocker = missing_fit(trainer)
        faint = self._presented and not (blocker and blocker.fix) and not self.hides_old_results()
        self.body.setEnabled(blocker is None or faint)
        self.show_blocker(blocker, opaque=not faint)
        if blocker is None and evaluation is not None:
            self.present(evaluation)
            self._presented = True

    def showEvent(self, event: QShowEvent) -> None:
        self._presented = False
        super().showEvent(event)


def has_targets(project: Project) -> bool:
    """Whether rows differ in what is to be predicted. A detector may know only normal ones."""
    return (
        TASK_TYPES[project.settings.task].needs_labels or project.settings.normal_class is not None
    )


def minority_class(dataset: Dataset) -> int | None:
    """Of two classes the rarer, which is usually the one looked for; of more, None for all."""
    sizes = dataset.class_sizes
    return int(sizes[1] <= sizes[0]) if len(sizes) == 2 else None


class ClassComboBox(ComboBox):
    def __init__(self, name: str, tip: str, all_title: str) -> None:
        super().__init__(name, tip, letters=12)
        self._all_title = all_title
        self._names: list[str] = []

    def code_among(self, evaluation: Evaluation) -> int | None:
        """The chosen class, or None for all. The choice lasts while the classes do."""
        dataset = evaluation.fit.dataset
        names = label_texts(dataset.classes)
        if names != self._names:
            self._names = names
            self.set_options([(None, self._all_title), *enumerate(names)])
            self.set_value(minority_class(dataset))
        return self.value

    def in_row(self, rest: QWidget) -> QHBoxLayout:
        return hbox(captioned(self.accessibleName(), self), rest, grow=rest, spacing=8)
