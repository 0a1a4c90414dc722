"""Kept models: their list on the Evaluate page, and the comparison of any two."""

from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.models.pane import KEEP_TIP, ModelsPane
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.text import tooltip
from svm_desktop.workspace.kept_models import KeptScores
from svm_desktop.workspace.scores import Scores


def install(shell: Shell) -> None:
    shell.register(KeptScores(shell.workspace, shell.feature(Scores)))
    pane, tabs = shell.register(ModelsPane(shell)), shell.feature(EvaluatePage).tabs
    tip = "Keep models, compare any two, and bring one back."
    tabs.setTabToolTip(tabs.addTab(pane, "Models"), tooltip(tip))
    shell.workspace.kept_changed.connect(
        lambda: tabs.setTabVisible(tabs.indexOf(pane), pane.has_tab(shell.workspace.project))
    )
    shell.commands.add("Model", 150, "Keep this &model", pane.keep, KEEP_TIP, shortcut="Ctrl+K")
