"""The view of a table's spectra, which stands in for the canvas on the Model page."""

from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.spectra.controller import SpectraView


def install(shell: Shell) -> None:
    shell.register(SpectraView(shell))
