"""Everything that one project file holds."""

from __future__ import annotations

from dataclasses import dataclass

from svm_desktop.analysis.model import Model
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.project.state import Project
from svm_desktop.project.view import ViewSettings


@dataclass(frozen=True, eq=False)
class Contents:
    """`model` was trained on `project.dataset()`. With no `view`, the window chooses one.

    `searches` has one result for each kernel; they are stale if the data changed after them.
    """

    project: Project
    model: Model | None = None
    view: ViewSettings | None = None
    searches: tuple[SearchResult, ...] = ()
    searches_stale: bool = False
