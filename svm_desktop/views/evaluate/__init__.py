"""Held-out scores, advice and probabilities."""

from svm_desktop.views.evaluate.advice_list import AdviceList
from svm_desktop.views.evaluate.dropped_wishes import DroppedWishes
from svm_desktop.views.evaluate.headline import Headline
from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.views.evaluate.probability_switch import ProbabilitySwitch
from svm_desktop.views.shell.pages import Page
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.permutations import Permutations
from svm_desktop.workspace.probabilities import Probabilities
from svm_desktop.workspace.scores import ScoreDetails, Scores


def install(shell: Shell) -> None:
    workspace = shell.workspace
    scores = shell.register(Scores(workspace, shell.trainer))
    probabilities = shell.register(Probabilities(workspace, shell.trainer))
    shell.register(ScoreDetails(workspace, scores))
    shell.register(Permutations(workspace))
    shell.register(AdviceList(shell, scores))
    shell.register(DroppedWishes(shell))
    shell.register(ProbabilitySwitch(shell, probabilities))
    shell.panels.result.headline.addWidget(shell.register(Headline(scores)))
    page = shell.register(EvaluatePage(shell))
    tip = "How the model does on rows that it did not learn from."
    shell.pages.add(Page("evaluate", "Evaluate", tip, 200, page, share=1, elements=page.elements))
