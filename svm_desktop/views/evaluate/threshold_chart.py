"""The ROC or precision-recall curve of two classes, along which a sensitivity is dragged."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from svm_desktop.analysis.evaluation.curves import Curves
from svm_desktop.analysis.evaluation.operating_point import OperatingPoint
from svm_desktop.results.decisions import code_to_find, has_threshold, point_of
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.canvas.legend import LegendEntry
from svm_desktop.views.canvas.sprites import THRESHOLD_COLOUR, Sprite
from svm_desktop.views.chart import Chart
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Appearance

ROC, PRECISION = "ROC curve", "Precision-recall curve"
_TITLES = {
    ROC: ("1 − specificity", "sensitivity"),
    PRECISION: ("sensitivity (recall)", "PPV (precision)"),
}
_STEPS = {
    Qt.Key.Key_Up: 0.01,
    Qt.Key.Key_Right: 0.01,
    Qt.Key.Key_Down: -0.01,
    Qt.Key.Key_Left: -0.01,
    Qt.Key.Key_PageUp: 0.1,
    Qt.Key.Key_PageDown: -0.1,
}
_TIP = (
    "Drag along the curve, or use the arrow keys, to ask for a least sensitivity. Home goes back "
    "to f = 0. The curve is the mean over the folds, and the dashed line is guessing."
)


class ThresholdChart(Chart):
    """`dragged` carries a sensitivity and the gesture, and `stepped` a change of sensitivity."""

    dragged = Signal(float, object)
    stepped = Signal(float)
    cleared = Signal()

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(ROC, _TIP, appearance)
        self.kind = ROC
        self._gesture: object = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.plotItem.vb.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def in_use(self) -> bool:
        return self._gesture is not None or self.hasFocus()

    def show_curve(self, kind: str, evaluation: Evaluation, curves: Curves | None) -> None:
        self.kind = kind
        self.setAccessibleName(kind)
        self.set_titles(*_TITLES[kind])
        self.show_drawing(partial(self._draw_curve, evaluation, curves))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        inside = self.plotItem.vb.sceneBoundingRect().contains(self.mapToScene(event.pos()))
        if event.button() == Qt.MouseButton.LeftButton and inside:
            self._gesture = object()
            self._drag_to(event)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self._drag_to(event)
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture is None:
            super().mouseReleaseEvent(event)
        self._gesture = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _STEPS.get(Qt.Key(event.key()))) is not None:
            self.stepped.emit(step)
        elif event.key() == Qt.Key.Key_Home:
            self.cleared.emit()
        else:
            event.ignore()

    def _drag_to(self, event: QMouseEvent) -> None:
        place = self.plotItem.vb.mapSceneToView(self.mapToScene(event.pos()))
        self.dragged.emit(place.y() if self.kind == ROC else place.x(), self._gesture)

    def _draw_curve(self, evaluation: Evaluation, curves: Curves | None) -> None:
        fit, held_out, is_roc = evaluation.fit, evaluation.held_out, self.kind == ROC
        point, colour = point_of(fit, held_out), int(fit.class_colours[code_to_find(fit)])
        entries: list[LegendEntry] = [(Sprite("row", colour), "this model")]
        self.add_guide([0, 1], [0, 1] if is_roc else [point.prevalence] * 2, name="guessing")
        if curves is not None:
            across = curves.false_alarms if is_roc else curves.recall
            up = curves.recall if is_roc else curves.precision
            self.add_line(across, up, class_colour(colour), name="curve")
        if has_threshold(fit):
            muted = self.appearance.theme.muted
            self.add_dots(*self._place(point_of(fit, held_out.undecided)), muted, 8, "at f = 0")
            entries.append((Sprite("row", radius=3, fill=muted), "at f = 0"))
            entries += self._draw_wish(evaluation)
        self.add_rows(*self._place(point), colour, 11, "this model")
        self.set_ranges((0, 1), (0, 1))
        self.legend.show_entries(entries)

    def _draw_wish(self, evaluation: Evaluation) -> list[LegendEntry]:
        settings = evaluation.fit.project.settings
        if (share := settings.min_sensitivity) is not None:
            ends = ([0.0, 1.0], [share] * 2)[:: 1 if self.kind == ROC else -1]
        elif self.kind == ROC and settings.min_specificity is not None:
            ends = [1 - settings.min_specificity] * 2, [0.0, 1.0]
        else:
            return []
        self.add_line(ends[0], ends[1], THRESHOLD_COLOUR, 1.5, "asked for")
        return [(Sprite("line", fill=THRESHOLD_COLOUR), "asked for")]

    def _place(self, point: OperatingPoint) -> tuple[list[float], list[float]]:
        """Nowhere, if the figures are undefined, as PPV is where no row is called the class."""
        sensitivity = point.sensitivity.value
        x, y = (
            (1 - point.specificity.value, sensitivity)
            if self.kind == ROC
            else (sensitivity, point.ppv.value)
        )
        return ([x], [y]) if x + y >= 0 else ([], [])
