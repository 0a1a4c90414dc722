"""A typeset formula."""

from __future__ import annotations

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontInfo, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from svm_desktop.lessons.typesetting import ACCENT, INK, MUTED, typeset
from svm_desktop.views.theme import Appearance

_LARGER_THAN_TEXT = 1.25
_PADDING_IN_EMS = 0.25


class FormulaView(QWidget):
    """LaTeX on one line, centred. Where the line is too short it shrinks, and never wraps."""

    def __init__(self, appearance: Appearance, latex: str = "") -> None:
        super().__init__()
        self._appearance, self._renderer = appearance, QSvgRenderer(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.latex = ""
        self.set_latex(latex)
        appearance.changed.connect(self._colour)

    def set_latex(self, latex: str) -> None:
        if latex != self.latex:
            self.latex = latex
            self.setAccessibleName(latex)
            self._colour()
            self.updateGeometry()

    @property
    def shrinkage(self) -> float:
        """1 at full size."""
        return min(1.0, self.width() / max(self.sizeHint().width(), 1))

    def sizeHint(self) -> QSize:
        if not self.latex:
            return QSize(0, 0)
        picture, em = typeset(self.latex), self._em
        return QSize(round(picture.width * em), round((picture.height + 2 * _PADDING_IN_EMS) * em))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.latex:
            return
        picture, em = typeset(self.latex), self._em * self.shrinkage
        place = QRectF(0, 0, picture.width * em, picture.height * em)
        place.moveCenter(self.rect().toRectF().center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            self._renderer.render(painter, place)

    @property
    def _em(self) -> float:
        return QFontInfo(self.font()).pixelSize() * _LARGER_THAN_TEXT

    def _colour(self) -> None:
        if self.latex:
            theme, svg = self._appearance.theme, typeset(self.latex).svg
            for stand_in, colour in (
                (INK, theme.text),
                (ACCENT, theme.accent),
                (MUTED, theme.muted),
            ):
                svg = svg.replace(stand_in, colour)
            self._renderer.load(svg.encode())
        self.update()
