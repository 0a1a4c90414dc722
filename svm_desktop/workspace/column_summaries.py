"""Keeps what is known of the table's columns in step with the project, off the GUI thread."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QObject, QTimer, Signal

from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import Progress
from svm_desktop.data.summaries import CategoryCounts, Histogram, summarise
from svm_desktop.data.suspicious import SuspiciousValue, find_suspicious
from svm_desktop.project.state import Project
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.workspace import Workspace

Summary = Histogram | CategoryCounts
_CELLS_AT_ONCE = 200_000
_MOST_AWAITED = 80  # More than a screen lists; those asked for earlier have scrolled away.


class ColumnSummaries(QObject):
    """A column is summarised once something asks for it, so a wide table costs no more to show.

    `missing` has each column's share of missing cells, and is computed only while it is active.
    """

    summarised = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.missing = BackgroundResult[Floats](workspace, "Counting missing cells", active=False)
        self.suspicious = BackgroundResult[list[SuspiciousValue]](workspace, "Checking the values")
        self._workspace = workspace
        self._project: Project | None = None
        self._known: dict[str, Summary] = {}
        self._outdated: dict[str, Summary] = {}
        self._awaited: dict[str, None] = {}
        self._slot = workspace.jobs.slot(partial=self._take)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._start)
        workspace.opened.connect(self._forget)
        workspace.project_changed.connect(self._follow)

    def current(self, name: str) -> Summary | None:
        """None until `summarised` tells of it."""
        if name not in self._known and name not in self._awaited:
            self._awaited = dict.fromkeys([*self._awaited, name][-_MOST_AWAITED:])
            self._soon.start()
        return self._known.get(name)

    def latest(self, name: str) -> Summary | None:
        """It may be from before the last edit, so that a chart does not blink."""
        return self.current(name) or self._outdated.get(name)

    def _forget(self) -> None:
        self._project, self._known, self._outdated = None, {}, {}

    def _follow(self) -> None:
        before, project = self._project, self._workspace.project
        self._project = project
        if before is None or before.table is not project.table:
            self.missing.request(object(), partial(_missing_shares, project.table))
            if project.is_imported:
                self.suspicious.request(object(), partial(find_suspicious, project.table))
            else:
                self.suspicious.clear()
        elif _target_of(before) == _target_of(project):
            return
        self._slot.cancel()
        self._outdated, self._known, self._awaited = self._known or self._outdated, {}, {}
        self.summarised.emit()

    def _start(self) -> None:
        self._slot.start(partial(_summarise, self._workspace.project, list(self._awaited)))

    def _take(self, summaries: dict[str, Summary]) -> None:
        self._known |= summaries
        self._awaited = {name: None for name in self._awaited if name not in summaries}
        self.summarised.emit()


def _target_of(project: Project) -> tuple[object, ...]:
    return project.roles.label, project.palette, project.has_numeric_target


def _summarise(project: Project, names: list[str], progress: Progress) -> None:
    table = project.table
    step = max(1, _CELLS_AT_ONCE // max(len(table), 1))
    for start in range(0, len(names), step):
        progress.check()
        part = [name for name in names[start : start + step] if name in table]
        progress.publish({name: summarise(table[name], project.colours) for name in part})


def _missing_shares(table: pd.DataFrame, progress: Progress) -> Floats:
    rows, width = table.shape
    shares, step = np.zeros(width), max(1, _CELLS_AT_ONCE // max(rows, 1))
    for start in range(0, width if rows else 0, step):
        progress.report(start / width)
        part = slice(start, start + step)
        shares[part] = table.iloc[:, part].isna().to_numpy().mean(axis=0)
    return shares
