"""A file or a pasted text, which a preview reads again and again with other options."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from svm_desktop.contracts.progress import Progress
from svm_desktop.data.reading import Imported, ReadOptions, import_table, import_text
from svm_desktop.data.reading.source import detect_encoding, file_bytes
from svm_desktop.data.reading.workbook import is_workbook, sheet_titles

_HEAD_BYTES = 2**18
_HEAD_LINES = 100
_LINE_LETTERS = 300


@dataclass(frozen=True)
class Glance:
    """What can be shown even of a table that cannot be read: its first lines, or its sheets."""

    lines: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Origin:
    path: Path | None = None
    text: str = ""

    @property
    def name(self) -> str:
        return "Pasted table" if self.path is None else self.path.name

    def read(self, options: ReadOptions, progress: Progress) -> Imported:
        if self.path is None:
            return import_text(self.text, options, progress)
        return import_table(self.path, options, progress)

    def glance(self, options: ReadOptions, progress: Progress) -> Glance:
        head = self.text[:_HEAD_BYTES]
        if self.path is not None:
            raw = file_bytes(self.path)
            if is_workbook(raw):
                return Glance(sheets=sheet_titles(raw, self.name, progress))
            encoding = options.encoding or detect_encoding(raw, self.name)
            head = raw[:_HEAD_BYTES].decode(encoding, errors="replace")
        return Glance(tuple(line[:_LINE_LETTERS] for line in head.splitlines()[:_HEAD_LINES]))
