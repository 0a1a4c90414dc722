"""Opening tables."""

from svm_desktop.views.importing.opening import Opening
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    shell.keep(Opening(shell))
