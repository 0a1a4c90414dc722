"""Reads a table in the background, and asks in the preview where it cannot be sure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from svm_desktop.contracts.errors import SvmError
from svm_desktop.data.reading import (
    DETECT,
    AmbiguousTableError,
    Imported,
    ReadOptions,
    TableSource,
)
from svm_desktop.data.reading.options import without_option_names
from svm_desktop.views.importing.preview import ImportPreview
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell

OnImported = Callable[[Imported], object]
OPTIONS = "Import options…"


def read_batch(shell: Shell, paths: Path | Sequence[Path], then: OnImported) -> None:
    """Call `then` with rows read like the open table's, unless that fails or is cancelled."""
    _read_like_open_table(shell, TableSource.of(paths), then)


def read_other_table(shell: Shell, path: Path, then: OnImported) -> None:
    """Call `then` with a table that has columns of its own, such as one to join."""
    shell.feature(TableReader).read(TableSource(path), DETECT, then)


def paste_batch(shell: Shell, then: OnImported) -> None:
    if source := pasted(shell):
        _read_like_open_table(shell, source, then)


def _read_like_open_table(shell: Shell, source: TableSource, then: OnImported) -> None:
    schema = shell.workspace.project.training_schema
    shell.feature(TableReader).read(source, schema.batch_options(), then)


def pasted(shell: Shell) -> TableSource | None:
    """What was copied: cells of a spreadsheet, or files."""
    content = QGuiApplication.clipboard().mimeData()
    if content is not None and (files := [url for url in content.urls() if url.isLocalFile()]):
        return TableSource.of([Path(url.toLocalFile()) for url in files])
    if content is not None and content.text().strip():
        return TableSource(text=content.text())
    shell.notices.problem("The clipboard holds no table; copy some cells in a spreadsheet first.")
    return None


class TableReader(QObject):
    """One table at a time: a new request, or another document, ends the last."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell = shell
        self._request: tuple[TableSource, ReadOptions, OnImported] | None = None
        self._preview: ImportPreview | None = None
        self._slot = shell.workspace.jobs.slot(done=self._deliver_or_ask, failed=self._show_problem)
        shell.workspace.opened.connect(self._cancel)
        shell.documents.file_requested.connect(self._cancel)

    def read(self, source: TableSource, options: ReadOptions, then: OnImported) -> None:
        self._cancel()
        self._request = (source, options, then)
        self._slot.start(partial(source.read, options), f"Reading {source.name}")

    def preview(self, source: TableSource, options: ReadOptions, then: OnImported) -> None:
        self._cancel()
        self._request = (source, options, then)
        if self._preview is None:
            self._preview = ImportPreview(self._shell.window, self._shell.workspace.jobs.slot())
            self._preview.chosen.connect(self._deliver)
        self._preview.open_on(source, options)

    def _cancel(self) -> None:
        self._slot.cancel()
        self._request = None
        if self._preview is not None:
            self._preview.reject()

    def _deliver_or_ask(self, imported: Imported) -> None:
        if imported.offer_transpose and self._request is not None:
            self.preview(*self._request)
        else:
            self._deliver(imported)

    def _deliver(self, imported: Imported) -> None:
        request, self._request = self._request, None
        if request is not None:
            request[2](imported)

    def _show_problem(self, error: SvmError) -> None:
        if self._request is None:
            return
        ask = partial(self.preview, *self._request)
        source = self._request[0]
        if isinstance(error, AmbiguousTableError):
            ask()
        elif source.path is None or source.path.exists():
            notice = Notice(without_option_names(error), OPTIONS, ask)
            self._shell.notices.problem(notice.about(source.name))
        else:
            self._shell.notices.problem(error)
