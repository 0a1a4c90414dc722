"""The Preparation section of the side panel: the steps, and the scaling among them."""

from svm_desktop.views.preparation.advice import PreparationAdvice
from svm_desktop.views.preparation.lit_text import LitText
from svm_desktop.views.preparation.panel import PreparationPanel
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.scores import Scores


def install(shell: Shell) -> None:
    panel = shell.register(PreparationPanel(shell.workspace, shell.appearance))
    shell.window.left.add("Preparation", panel, 150)
    shell.register(PreparationAdvice(shell, shell.feature(Scores)))
    shell.register(LitText(shell))
    shell.commands.place("Model", 150, panel.menu.menuAction())
