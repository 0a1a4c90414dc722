"""Saving and opening projects, and getting unsaved work back after a crash."""

from svm_desktop.views.saving.project_files import ProjectFiles
from svm_desktop.views.saving.recovery_prompt import RecoveryPrompt
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    files = shell.register(ProjectFiles(shell))
    files.changed.connect(shell.register(RecoveryPrompt(shell)).recovery.follow)
