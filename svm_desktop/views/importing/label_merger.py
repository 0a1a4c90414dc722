"""Points out labels that look alike, and merges them at one click."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache, partial

import pandas as pd
from PySide6.QtCore import QObject

from svm_desktop.data.lookalikes import describe_lookalikes, find_lookalikes
from svm_desktop.project.edits import relabel
from svm_desktop.project.state import Project
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell


class LabelMerger(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell = shell
        shell.workspace.project_changed.connect(self._refresh)

    def _refresh(self) -> None:
        workspace = self._shell.workspace
        notices = []
        if merges := _lookalikes(workspace.project):
            merge = partial(workspace.edit, "Merge labels", partial(_merged, merges=merges))
            text = f"{describe_lookalikes(merges)} Each is a class of its own."
            notices.append(Notice(text, "Merge them", merge, warning=False))
        self._shell.notices.advise("lookalikes", notices)


def _lookalikes(project: Project) -> dict[str, str]:
    label = project.roles.label
    if label is None or not _has_lookalikes(project.palette):
        return {}
    return find_lookalikes(project.table[label])


@lru_cache(maxsize=1)
def _has_lookalikes(palette: tuple[Hashable, ...]) -> bool:
    """The palette holds every class, is far shorter than the column, and outlasts a drag."""
    return bool(find_lookalikes(pd.Series(palette, dtype=object)))


def _merged(project: Project, merges: dict[str, str]) -> Project:
    labels = project.table[project.roles.label]
    for spelling, usual in merges.items():
        project = relabel(project, project.ids[labels == spelling], usual)
    return replace(project, palette=tuple(name for name in project.palette if name not in merges))
