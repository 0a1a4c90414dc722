"""The preview's fields: one for each option of reading."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QVBoxLayout, QWidget

from svm_desktop.data.reading import DETECT, FileHead, Imported, ReadOptions
from svm_desktop.data.reading.options import DECIMAL_MARKS, SEPARATORS
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.text import describe, menu_text

_HEADER_LINES = 100
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 with no mark",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
    "mac_roman": "Western, old Mac",
    "cp850": "Western, DOS",
}
_FIELDS = {
    "sheet": ("Sheet", "Which sheet of the workbook holds the table."),
    "separator": ("Separator", "The character that stands between two cells."),
    "decimal": ("Decimal mark", "Whether one and a half is written 1.5 or 1,5."),
    "encoding": ("Encoding", "Change this if letters such as é look wrong."),
    "header_line": ("Header", "The line that names the columns. Lines above it are skipped."),
}
_TITLES: dict[str, dict[Any, str]] = {
    "separator": {mark: name for name, mark in SEPARATORS.items()} | {":": "colon"},
    "decimal": {mark: name for name, mark in DECIMAL_MARKS.items()},
    "encoding": _ENCODINGS,
    "header_line": {"none": "none"}
    | {line: f"line {line}" for line in range(1, _HEADER_LINES + 1)},
}


class ReadOptionsForm(QWidget):
    """`edited` carries the options after each change by the user."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._options = DETECT
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._choices = {name: ComboBox(*words, letters=19) for name, words in _FIELDS.items()}
        for name, choice in self._choices.items():
            self._form.addRow(_FIELDS[name][0], choice)
            choice.chosen.connect(partial(self._set, name))
        self._word_list = QVBoxLayout()
        self._form.addRow(self._word_list)
        self._words: dict[str, QCheckBox] = {}

    def show_options(
        self, options: ReadOptions, head: FileHead, imported: Imported | None, pasted: bool
    ) -> None:
        """Each field that applies, with what was detected named in its first entry."""
        self._options = options
        found = imported.found if imported else DETECT
        declares_itself = imported is not None and found.header_line is None  # LIBSVM and ARFF.
        applies = {
            "sheet": bool(head.sheets),
            "separator": not head.sheets,
            "encoding": not head.sheets and not pasted,
        }
        for name, choice in self._choices.items():
            titles = _TITLES.get(name) or {sheet: sheet for sheet in head.sheets}
            given, detected = getattr(options, name), getattr(found, name)
            first = "Automatic"
            if given is None and detected is not None:
                first += f": {titles.get(detected, detected)}"
            choice.set_options([(None, first), *titles.items()])
            choice.set_value(given)
            self._form.setRowVisible(choice, applies.get(name, not declares_itself))
        self._show_words([*options.keep_words, *(imported.missing_markers if imported else ())])

    def _show_words(self, words: list[str]) -> None:
        for word in words:
            if word not in self._words:
                name = f"Keep “{word}” as a value"
                box = self._words[word] = QCheckBox(menu_text(name))
                describe(box, name, "In text columns this word is a category, not a missing cell.")
                box.clicked.connect(partial(self._keep, word))
                self._word_list.addWidget(box)
        for word, box in self._words.items():
            box.setVisible(word in words)
            box.setChecked(word in self._options.keep_words)

    def _keep(self, word: str, _checked: bool = False) -> None:
        self._set("keep_words", tuple(sorted(set(self._options.keep_words) ^ {word})))

    def _set(self, name: str, value: Any) -> None:
        changes = {name: value}
        if name not in ("decimal", "keep_words"):
            changes["types"] = {}  # The columns may have other names now.
        self._options = replace(self._options, **changes)
        self.edited.emit(self._options)
