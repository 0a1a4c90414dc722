"""Undo and redo: a labelled list of projects that share whatever did not change."""

from __future__ import annotations

from dataclasses import dataclass

from svm_desktop.project.state import Project

_MOST_STEPS = 500
_FEWEST_STEPS = 10
_CELLS_KEPT = 100_000_000


@dataclass(frozen=True)
class _Step:
    label: str
    project: Project
    gesture: object = None


class History:
    def __init__(self, project: Project) -> None:
        self._steps = [_Step("", project)]
        self._at = 0

    @property
    def project(self) -> Project:
        return self._steps[self._at].project

    @property
    def undo_label(self) -> str | None:
        return self._steps[self._at].label if self._at else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._at + 1].label if self._at + 1 < len(self._steps) else None

    def record(self, label: str, project: Project, gesture: object = None) -> None:
        """Successive edits with the same `gesture`, such as one drag, make one step."""
        continues = gesture is not None and self._steps[self._at].gesture is gesture and self._at
        del self._steps[self._at if continues else self._at + 1 :]
        self._steps.append(_Step(label, project, gesture))
        self._forget_oldest()
        self._at = len(self._steps) - 1

    def undo(self) -> None:
        self._at = max(self._at - 1, 0)

    def redo(self) -> None:
        self._at = min(self._at + 1, len(self._steps) - 1)

    def _forget_oldest(self) -> None:
        # Adding or deleting a row copies the table, so large tables keep fewer such steps.
        del self._steps[: -_MOST_STEPS - 1]
        while len(self._steps) > _FEWEST_STEPS + 1 and self._cells_held() > _CELLS_KEPT:
            del self._steps[0]

    def _cells_held(self) -> int:
        tables = {id(step.project.table): step.project.table for step in self._steps}
        return sum(table.size for table in tables.values())
