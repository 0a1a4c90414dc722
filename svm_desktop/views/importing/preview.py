"""The import preview: a table as it will be read, and both readings where there are two."""

from __future__ import annotations

from functools import partial

import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase, QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.wording import counted
from svm_desktop.data.reading import (
    DETECT,
    Imported,
    ReadOptions,
    TableSource,
)
from svm_desktop.data.reading.irregular import IrregularLines
from svm_desktop.data.reading.options import without_option_names
from svm_desktop.views.importing.options_form import ReadOptionsForm
from svm_desktop.views.importing.preview_reading import PreviewResult, read_preview
from svm_desktop.views.importing.preview_table import PreviewTable
from svm_desktop.views.widgets.buttons import cancel_buttons
from svm_desktop.views.widgets.layouts import STRETCH, hbox
from svm_desktop.views.widgets.text import describe, emphasise, menu_text, plain_label
from svm_desktop.workspace.jobs import JobSlot

_NOTES_SHOWN = 3


def _text_pane(name: str, tip: str) -> QPlainTextEdit:
    pane = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    pane.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    pane.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    # The options beside it set its height.
    pane.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    describe(pane, name, tip)
    return pane


def _listing(irregular: IrregularLines) -> str:
    lines = [
        f"Line {each.line}, {counted(each.cells, 'cell')}:  {each.text}" for each in irregular.first
    ]
    more = irregular.padded + irregular.unpadded - len(lines)
    return "\n".join([*lines, f"and {more:,} more"] if more else lines).replace("\t", " → ")


class ImportPreview(QDialog):
    """It reads the whole table after each change, so what it shows is what `chosen` carries."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, slot: JobSlot) -> None:
        super().__init__(parent)
        self._source, self._options, self._result = TableSource(), DETECT, PreviewResult()
        self._slot = slot
        slot.done.connect(self._show)
        slot.failed.connect(self._show_failure)

        self._controls = ReadOptionsForm()
        self._controls.edited.connect(self._read)
        self._lines = _text_pane(
            "First lines", "The first lines as they are written, with numbers."
        )
        self._irregular = _text_pane("Irregular lines", "The lines with too few or too many cells.")
        self._problem, self._summary = plain_label(wrap=True), plain_label(wrap=True)
        emphasise(self._problem)
        self._tables = [PreviewTable("First rows"), PreviewTable("First rows of the other reading")]
        self._answers = [QPushButton(autoDefault=False), QPushButton(autoDefault=False)]
        for at, (table, answer) in enumerate(zip(self._tables, self._answers, strict=True)):
            table.retyped.connect(self._retype)
            answer.clicked.connect(partial(self._answer, at))
        self._busy = QProgressBar(maximum=0, textVisible=False)
        self._busy.setAccessibleName("Reading")
        self._busy.setFixedSize(140, 12)
        self._buttons = cancel_buttons(self)
        self._import = self._buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        describe(self._import, "Import", "Take the table as it is shown here.")
        self._buttons.accepted.connect(self._take_shown)
        self._buttons.rejected.connect(self.reject)
        self._arrange()

    def _arrange(self) -> None:
        top = hbox(self._controls, self._lines, self._irregular, STRETCH, grow=self._lines)
        top.setStretchFactor(self._irregular, 1)
        tables = QGridLayout()
        for at, (table, answer) in enumerate(zip(self._tables, self._answers, strict=True)):
            tables.addWidget(answer, 0, at)
            tables.addWidget(table, 1, at)
        bottom = hbox(self._busy, self._buttons, grow=self._buttons)
        page = self._page = QVBoxLayout(self)
        page.addLayout(top)
        page.addWidget(self._problem)
        page.addLayout(tables, 1)
        page.addWidget(self._summary)
        page.addLayout(bottom)
        self.resize(940, 580)

    def open_on(self, source: TableSource, options: ReadOptions) -> None:
        self._source, self._options = source, options
        self.setWindowTitle(f"Import {source.name}")
        self._show(PreviewResult())
        self._read(options)
        self._tables[0].setFocus()  # Or it could fall to Cancel, which would then take Return.
        self.open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in the field of codes applies them, and does not import yet."""
        if not (self._controls.is_typing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def done(self, result: int) -> None:
        self._slot.cancel()
        self._result = PreviewResult()  # It may hold a large table.
        super().done(result)

    def _read(self, options: ReadOptions) -> None:
        self._options = options
        self._set_busy(True)
        self._slot.start(partial(read_preview, self._source, options))

    def _set_busy(self, busy: bool) -> None:
        self._busy.setVisible(busy)
        settled = self._result.imported is not None and not self._result.readings
        self._import.setEnabled(settled and not busy)
        self._import.setDefault(True)
        for answer in self._answers:
            answer.setEnabled(not busy)

    def _show_failure(self, error: SvmError) -> None:
        self._show(PreviewResult(problem=str(error)))

    def _show(self, result: PreviewResult) -> None:
        self._result, imported = result, result.imported
        self._set_busy(False)
        self._controls.show_options(self._options, result, self._source)
        numbered = (f"{number:>3}  {line}" for number, line in enumerate(result.head.lines, 1))
        self._lines.setPlainText("\n".join(numbered))
        self._lines.setVisible(not result.head.sheets)
        self._irregular.setPlainText(_listing(result.irregular))
        self._irregular.setVisible(bool(result.irregular))
        self._problem.setText(result.problem)
        self._problem.setVisible(bool(result.problem))
        settled = None if result.readings else imported
        lines = [settled.summary, *settled.notes[:_NOTES_SHOWN]] if settled else []
        self._summary.setText("\n".join(map(without_option_names, lines)))

        shown = [*([reading.imported for reading in result.readings] or [imported]), None][:2]
        for table, each in zip(self._tables, shown, strict=True):
            table.show_rows(each.frame if each else pd.DataFrame(), not self._source.is_many)
        self._tables[1].setVisible(len(result.readings) > 1)
        if shown[0] and shown[1] and shown[0].frame.shape == shown[1].frame.shape:
            self._scroll_to_difference(shown[0].frame, shown[1].frame)
        for at, answer in enumerate(self._answers):
            answer.setVisible(at < len(result.readings))
        for answer, reading in zip(self._answers, result.readings, strict=False):
            verb = "Import this one" if reading.imported else "Go on"
            answer.setText(menu_text(f"{verb}  ·  {reading.title}"))
            describe(answer, reading.title, "Import the table as it is shown below this button.")

    def _scroll_to_difference(self, one: pd.DataFrame, other: pd.DataFrame) -> None:
        columns = range(min(one.shape[1], other.shape[1]))
        at = next((at for at in columns if not one.iloc[:, at].equals(other.iloc[:, at])), 0)
        self._page.activate()  # The tables have just changed their width.
        for table in self._tables:
            table.scrollTo(table.model().index(0, at))

    def _retype(self, name: str, kind: str) -> None:
        self._read(self._options.with_type(name, kind))

    def _answer(self, at: int, _checked: bool = False) -> None:
        reading = self._result.readings[at]
        if reading.imported is None:
            self._read(reading.options)
        else:
            self._take(reading.imported)

    def _take_shown(self) -> None:
        if self._result.imported is not None:
            self._take(self._result.imported)

    def _take(self, imported: Imported) -> None:
        self.accept()
        self.chosen.emit(imported)
