"""For the lecturer: large text, presenting, scenes that reopen as saved, and figures for slides."""

from svm_desktop.views.lecturing.animation_export import AnimationExporter
from svm_desktop.views.lecturing.presentation import Presentation
from svm_desktop.views.lecturing.saved_page import SavedPage
from svm_desktop.views.lecturing.side_by_side import SideBySide
from svm_desktop.views.lecturing.text_size import TextSize
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    for feature in (TextSize, Presentation, SavedPage, SideBySide, AnimationExporter):
        shell.register(feature(shell))
