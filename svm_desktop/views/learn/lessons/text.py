"""A lesson's prose and formulas on screen, with their live figures."""

from __future__ import annotations

import re
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel, QWidget

from svm_desktop.lessons.language import Figures, format_figure, to_html
from svm_desktop.lessons.passages import Formula, Passage
from svm_desktop.lessons.typesetting import ACCENT, MUTED
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.formula import FormulaView
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import plain_label

UNKNOWN = "…"
_NOT_FOR_LATEX = re.compile(r"[^\w .,%∞−+…\N{NO-BREAK SPACE}]|_")


class LessonText(QWidget):
    """A figure that is not known now keeps its last value, greyed. With no text it is hidden."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self._column = vbox(parent=self, spacing=2)
        self._parts: list[tuple[str | Formula, QLabel | FormulaView]] = []
        self.set_passage(())
        appearance.changed.connect(self._write)

    def set_passage(self, passage: Passage, figures: Figures | None = None) -> None:
        for _, widget in self._parts:
            widget.hide()
            widget.deleteLater()
        self._parts = [(part, self._widget_for(part)) for part in passage]
        self._last: Figures = {}
        self.lacks_a_figure = False
        self.quote(figures or {})
        for _, widget in self._parts:
            self._column.addWidget(widget)
            widget.show()
        if not passage or self.parentWidget() is not None:
            self.setVisible(bool(passage))

    def quote(self, figures: Figures) -> None:
        self._now, self._last = figures, {**self._last, **figures}
        self._write()

    def plain_text(self) -> str:
        """The prose as it reads, and each formula as its LaTeX."""
        texts = [
            widget.latex
            if isinstance(widget, FormulaView)
            else QTextDocumentFragment.fromHtml(widget.text()).toPlainText()
            for _, widget in self._parts
        ]
        return " ".join(texts).replace("\N{WORD JOINER}", "")

    def _widget_for(self, part: str | Formula) -> QLabel | FormulaView:
        if isinstance(part, Formula):
            return FormulaView(self._appearance)
        label = plain_label(wrap=True)
        label.setTextFormat(Qt.TextFormat.RichText)
        return label

    def _write(self) -> None:
        theme, self.lacks_a_figure = self._appearance.theme, False
        tint = mix(theme.window, theme.text, 0.07).name()
        for part, widget in self._parts:
            if isinstance(part, Formula) and isinstance(widget, FormulaView):
                widget.set_latex(part.latex(self._as_latex))
            elif isinstance(part, str) and isinstance(widget, QLabel):
                widget.setText(to_html(part, self._as_html, tint))

    def _written(self, name: str, style: str) -> str:
        self.lacks_a_figure |= name not in self._last
        return format_figure(self._last[name], style) if name in self._last else UNKNOWN

    def _as_html(self, name: str, style: str) -> str:
        theme = self._appearance.theme
        colour = theme.accent if name in self._now else theme.muted
        text = escape(self._written(name, style)).replace("−", "−\N{WORD JOINER}")
        return f'<b style="color: {colour}">{text}</b>'

    def _as_latex(self, name: str, style: str) -> str:
        text = _NOT_FOR_LATEX.sub("", self._written(name, style))[:20] or UNKNOWN
        return rf"{{\color{{{ACCENT if name in self._now else MUTED}}}\text{{{text}}}}}"
