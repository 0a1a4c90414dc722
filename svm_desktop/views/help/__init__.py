"""What explains the window: the first-start card, symbols on hover, and the manual."""

from svm_desktop.views.help.hover import HoverHelp
from svm_desktop.views.help.menu import HelpMenu
from svm_desktop.views.help.welcome import Welcome
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    for feature in (Welcome, HoverHelp, HelpMenu):
        shell.register(feature(shell))
