"""Predicting new rows: from a file, from the clipboard or typed."""

from svm_desktop.views.predicting.controller import PredictController
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    shell.register(PredictController(shell))
