"""The commands of the workbench itself: starting, editing, looking and training."""

from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.workbench.editing import Editing
from svm_desktop.views.workbench.looking import Looking
from svm_desktop.views.workbench.starting import Starting
from svm_desktop.views.workbench.toolbox import Toolbox
from svm_desktop.views.workbench.training_news import TrainingNews


def install(shell: Shell) -> None:
    for feature in (Starting, Toolbox, Editing, Looking, TrainingNews):
        shell.keep(feature(shell))
