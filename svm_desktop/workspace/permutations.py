"""Runs the permutation test when it is asked for, and keeps the last one with the document."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, Signal

from svm_desktop.analysis.evaluation.permutation import PermutationTest
from svm_desktop.contracts.errors import SvmError
from svm_desktop.project.state import Project
from svm_desktop.results.scoring import Evaluation
from svm_desktop.results.significance import run_permutations, same_test, shuffling_title
from svm_desktop.workspace.workspace import Document, Workspace

_KEY = "permutation test"


def permutation_test_in(
    document: Document, project: Project | None = None
) -> PermutationTest | None:
    """The last test, whole or not, if it is one of this project, or else of the document's."""
    tested, test = document.extras.get(_KEY, (None, None))
    is_current = tested is not None and same_test(tested, project or document.history.project)
    return test if is_current else None


def restore_permutation_test(document: Document, test: PermutationTest | None) -> None:
    """Take it as a test of the document's project."""
    if test is not None:
        document.extras[_KEY] = document.history.project, test


class Permutations(QObject):
    """An edit that outdates a running test stops it. Undo brings an outdated test back."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.problem: SvmError | None = None
        self._workspace, self._tested = workspace, workspace.project
        self._slot = workspace.jobs.slot(
            done=self._take, newest=self._take, failed=self._fail, stopped=self.changed
        )
        workspace.opened.connect(self._slot.cancel)
        workspace.project_changed.connect(self._follow)

    @property
    def current(self) -> PermutationTest | None:
        return permutation_test_in(self._workspace.document)

    @property
    def is_outdated(self) -> bool:
        return _KEY in self._workspace.document.extras and self.current is None

    @property
    def busy(self) -> bool:
        return self._slot.busy

    @property
    def activity(self) -> str:
        """What the running test last said of itself, with the time left."""
        return self._slot.running.text if self._slot.running is not None else ""

    def start(self, evaluation: Evaluation, count: int) -> None:
        self._tested, self.problem = evaluation.fit.project, None
        self._workspace.document.extras.pop(_KEY, None)
        self._slot.start(partial(run_permutations, evaluation, count), shuffling_title(evaluation))
        self.changed.emit()

    def stop(self) -> None:
        self._slot.stop()

    def _take(self, test: PermutationTest) -> None:
        self._workspace.document.extras[_KEY] = self._tested, test
        self.changed.emit()

    def _fail(self, problem: SvmError) -> None:
        # The shuffles before a failure are no fair sample of all.
        self._workspace.document.extras.pop(_KEY, None)
        self.problem = problem
        self.changed.emit()

    def _follow(self) -> None:
        if not same_test(self._tested, self._workspace.project):
            self._slot.cancel()
            self._tested, self.problem = self._workspace.project, None
        self.changed.emit()
