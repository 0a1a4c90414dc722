"""Predicting new rows: from a file, from the clipboard or typed."""

from svm_desktop.views.predicting.predicting import Predicting
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    shell.keep(Predicting(shell))
