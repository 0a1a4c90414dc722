"""The Learn menu: the tools of the Explore page."""

from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    shell.keep(Explorer(shell))
