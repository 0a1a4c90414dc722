"""Opening and pasting tables, the import preview, and merging labels that look alike."""

from svm_desktop.views.importing.asking import Asking
from svm_desktop.views.importing.merging import Merging
from svm_desktop.views.importing.opening import Opening
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    shell.keep(Asking(shell))
    shell.keep(Opening(shell))
    shell.keep(Merging(shell))
