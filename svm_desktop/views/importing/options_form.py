"""The preview's fields: one for each option of reading."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from svm_desktop.data.reading import DETECT, ReadOptions, TableSource
from svm_desktop.data.reading.irregular import IrregularLines
from svm_desktop.data.reading.options import DECIMAL_MARKS, MAX_HEADER_ROWS, SEPARATORS
from svm_desktop.views.importing.preview_reading import PreviewResult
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
    "header_rows": (
        "Header rows",
        "How many lines are joined into the names, as in “Leaf length”.",
    ),
}
_TITLES: dict[str, dict[Any, str]] = {
    "separator": {mark: name for name, mark in SEPARATORS.items()} | {":": "colon"},
    "decimal": {mark: name for name, mark in DECIMAL_MARKS.items()},
    "encoding": _ENCODINGS,
    "header_line": {"none": "none"}
    | {line: f"line {line}" for line in range(1, _HEADER_LINES + 1)},
    "header_rows": {1: "1"} | {rows: f"{rows}, joined" for rows in range(2, MAX_HEADER_ROWS + 1)},
}
_SWITCHES = {
    "transpose": ("Samples are in columns", "Turn the table, so that each column becomes a row."),
    "pad_short_lines": ("Pad short lines", "Cells that a line lacks at its end count as missing."),
    "skip_bad_lines": ("Skip irregular lines", "Leave out lines with too few or too many cells."),
    "interpolate": ("Interpolate", "Bring the spectra onto the points that all of them span."),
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
        self._codes = QLineEdit(placeholderText="such as -999; refused")
        tip = "Numbers or words that stand for a missing cell, with semicolons between them."
        describe(self._codes, "Missing codes", tip)
        self._codes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._codes.editingFinished.connect(self._take_codes)
        self._form.addRow("Missing codes", self._codes)
        self._box_list = QVBoxLayout()
        self._form.addRow(self._box_list)
        self._switches = {name: self._add_box(*words) for name, words in _SWITCHES.items()}
        for name, box in self._switches.items():
            box.clicked.connect(partial(self._switch, name))
        self._offers: dict[tuple[str, str], QCheckBox] = {}

    @property
    def is_typing(self) -> bool:
        return self._codes.hasFocus()

    def _add_box(self, name: str, tip: str) -> QCheckBox:
        box = QCheckBox(menu_text(name))
        describe(box, name, tip)
        self._box_list.addWidget(box)
        return box

    def show_options(
        self, options: ReadOptions, result: PreviewResult, source: TableSource
    ) -> None:
        """Each field that applies, with what was detected named in its first entry."""
        self._options, head, imported = options, result.head, result.imported
        found = imported.found if imported else DETECT
        declares_itself = imported is not None and found.header_line is None  # LIBSVM and ARFF.
        one_table = not declares_itself and not source.is_many
        applies = {
            "sheet": bool(head.sheets),
            "separator": not head.sheets,
            "encoding": not head.sheets and not source.is_pasted,
            "header_rows": one_table and not options.transpose and found.header_line != "none",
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
        if not self._codes.isModified():
            self._codes.setText("; ".join(options.missing))
        # While the preview asks a question, its buttons stand in for these.
        irregular = result.irregular if imported else IrregularLines()
        offered = {
            "transpose": one_table and not (imported and imported.offer_transpose),
            "pad_short_lines": bool(irregular.padded or irregular.short),
        }
        for name, box in self._switches.items():
            box.setChecked(bool(getattr(found if imported else options, name)))
            box.setVisible(offered.get(name, False) or box.isChecked())
        self._show_offers(result)

    def _show_offers(self, result: PreviewResult) -> None:
        """Words that might be values, and numbers that might be codes."""
        markers = result.imported.missing_markers if result.imported else ()
        tip = "In text columns this word is a category, not a missing cell."
        offers = {
            ("keep_words", word): (f"Keep “{word}” as a value", tip)
            for word in (*self._options.keep_words, *markers)
        }
        for code, reason in result.suspicious.items():
            offers["missing", code] = (f"Take {code} as missing", reason)
        for key in [key for key in offers if key not in self._offers]:
            self._offers[key] = self._add_box(*offers[key])
            self._offers[key].clicked.connect(partial(self._toggle, *key))
        for (name, value), box in self._offers.items():
            box.setChecked(value in getattr(self._options, name))
            box.setVisible((name, value) in offers or box.isChecked())

    def _toggle(self, name: str, value: str, _checked: bool = False) -> None:
        self._set(name, tuple(sorted(set(getattr(self._options, name)) ^ {value})))

    def _switch(self, name: str, _checked: bool = False) -> None:
        self._set(name, self._switches[name].isChecked())

    def _take_codes(self) -> None:
        if self._codes.isModified():
            self._codes.setModified(False)
            # A comma separates too, unless it is the decimal mark of -99,9.
            self._set("missing", tuple(re.split(r";|,(?!\d)", self._codes.text())))

    def _set(self, name: str, value: Any) -> None:
        changes = {name: value}
        if name == "transpose" or (name in _FIELDS and name != "decimal"):
            changes["types"] = {}  # The columns may have other names now.
        self._options = replace(self._options, **changes)
        self.edited.emit(self._options)
