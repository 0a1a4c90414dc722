"""The selected row's free text, with each word lit by how far it moves the prediction."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtGui import QColor, QPixmap, QTextCharFormat
from PySide6.QtWidgets import QLabel, QTextEdit, QWidget

from svm_desktop.analysis.explaining.words import word_pulls
from svm_desktop.analysis.preparation.words import words_in
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_value
from svm_desktop.results.fit import Fit
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import mix
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import ElidedLabel, describe

_MOST_LETTERS = 20_000
_LINES, _SWATCH = 8, 10
_WORDS_NAMED = 3
_FAINTEST, _DEEPEST = 0.1, 0.6


@dataclass(frozen=True)
class _Side:
    """Where a word pulls. `colour` is a place in the palette, for a class."""

    title: str
    colour: int | None = None


@dataclass(frozen=True)
class _LitRow:
    """`texts` has each free-text cell with the pull of its words, up for `sides[0]`."""

    texts: list[tuple[str, dict[str, float]]]
    sides: tuple[_Side, _Side]


class LitText(QWidget):
    """It shows only while one row with free text is selected."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._row: _LitRow | None = None
        self._slot = shell.workspace.jobs.slot(done=self._show)
        self.text = QTextEdit(readOnly=True, tabChangesFocus=True)
        tip = "The deeper a word's colour, the further it moves the prediction."
        describe(self.text, "The row's text", tip)
        self.text.setFixedHeight(_LINES * self.fontMetrics().lineSpacing() + 10)
        self.key, self._swatches = (ElidedLabel(), ElidedLabel()), (QLabel(), QLabel())
        lines = (
            hbox(*pair, grow=pair[1], spacing=4)
            for pair in zip(self._swatches, self.key, strict=True)
        )
        vbox(*lines, self.text, parent=self, spacing=2)
        underlined = self.key[1].font()
        underlined.setUnderline(True)
        self.key[1].setFont(underlined)
        self._section = shell.window.right.add("", self, 310)
        self._section.hide()
        shell.trainer.changed.connect(self._request)
        shell.workspace.selection_changed.connect(self._request)
        shell.appearance.changed.connect(self._paint)

    def _request(self) -> None:
        fit, selection = self._shell.trainer.current, self._shell.workspace.selection
        rows = fit.project.positions(selection) if fit and len(selection) == 1 else [-1]
        if fit and fit.rows and fit.model.preparation.free_text and rows[0] >= 0:
            self._slot.start(partial(_lit_row, fit, int(rows[0])))
        else:
            self._slot.cancel()
            self._show(None)

    def _show(self, row: _LitRow | None) -> None:
        self._row = row
        self._paint()

    def _paint(self) -> None:
        self._section.setVisible(bool(self._row and self._row.texts))
        if self._row is None:
            return
        theme, sides = self._shell.appearance.theme, self._row.sides
        colours = [
            QColor(plain if side.colour is None else class_colour(side.colour))
            for side, plain in zip(sides, (theme.accent, theme.warning), strict=True)
        ]
        pulls = sorted((pull, word) for _, own in self._row.texts for word, pull in own.items())
        reach = max((abs(pull) for pull, _ in pulls), default=0.0) or 1.0
        for at, sign in enumerate((1, -1)):
            words = [word for pull, word in pulls[::-sign] if sign * pull > 0][:_WORDS_NAMED]
            self.key[at].set_text(f"{sides[at].title}: {', '.join(words) or 'no word'}")
            swatch = QPixmap(_SWATCH, _SWATCH)
            swatch.fill(colours[at])
            self._swatches[at].setPixmap(swatch)
        self.text.clear()
        cursor, unlit = self.text.textCursor(), QTextCharFormat()
        for index, (text, own) in enumerate(self._row.texts):
            cursor.insertText("\n\n" * bool(index), unlit)
            done = 0
            for word, start, end in words_in(text):
                if abs(share := own.get(word, 0.0) / reach) >= _FAINTEST:
                    lit = QTextCharFormat()
                    lit.setBackground(mix(theme.base, colours[share < 0], _DEEPEST * abs(share)))
                    lit.setFontUnderline(share < 0)  # The sides differ by more than colour.
                    cursor.insertText(text[done:start], unlit)
                    cursor.insertText(text[start:end], lit)
                    done = end
            cursor.insertText(text[done:], unlit)
        self.text.verticalScrollBar().setValue(0)


def _lit_row(fit: Fit, at: int, progress: Progress) -> _LitRow:
    assert fit.rows is not None
    row, machine = fit.dataset.features.take(np.array([at])), int(fit.rows.machine[at])
    texts = [
        (
            text.words[text.codes[0]][:_MOST_LETTERS],
            word_pulls(fit.model, row, name, machine, progress),
        )
        for name, text in zip(row.schema.text, row.texts, strict=True)
        if name in fit.model.preparation.free_text and text.codes[0] >= 0
    ]
    return _LitRow(texts, _sides(fit, machine))


def _sides(fit: Fit, machine: int) -> tuple[_Side, _Side]:
    model = fit.model
    if model.task.is_numeric:
        return _Side("Raise it"), _Side("Lower it")
    if not len(model.classes):
        return _Side("For normal"), _Side("For unusual")

    def side(code: int | None) -> _Side:
        if code is None:
            return _Side("For the rest")
        return _Side(f"For {format_value(model.classes[code])}", int(fit.class_colours[code]))

    positive, negative = model.strategy.sides[machine]
    return side(positive), side(negative)
