"""Kept models: their list on the Evaluate page, and the comparison of any two."""

from svm_desktop.project.state import Project
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.models.pane import KEEP_TIP, ModelsPane
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.deferred import Deferred
from svm_desktop.workspace.kept_models import KeptScores
from svm_desktop.workspace.scores import Scores


def install(shell: Shell) -> None:
    shell.register(KeptScores(shell.workspace, shell.feature(Scores)))
    pane = Deferred(lambda: ModelsPane(shell))

    def has_tab(project: Project) -> bool:
        """Points to play with are spared the tab until a model is kept."""
        return project.is_imported or bool(shell.workspace.kept)

    def keep() -> None:
        pane.content.keep()

    tip = "Keep models, compare any two, and bring one back."
    shell.feature(EvaluatePage).add_tab(pane, "Models", tip, has_tab)
    shell.commands.add("Model", 150, "Keep this &model", keep, KEEP_TIP, shortcut="Ctrl+K")
