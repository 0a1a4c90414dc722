"""The app around the work: layout, settings, help and unexpected errors."""

from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.upkeep.budget_dialog import BudgetDialog, restore_budget
from svm_desktop.views.upkeep.help_menu import HelpMenu
from svm_desktop.views.upkeep.layout import Layout
from svm_desktop.views.upkeep.mishaps import Mishaps


def install(shell: Shell) -> None:
    for feature in (Layout, HelpMenu, Mishaps):
        shell.keep(feature(shell))
    restore_budget(shell.preferences)
    shell.commands.add(
        "Edit",
        900,
        "Threads and &memory…",
        lambda: BudgetDialog(shell.window, shell.preferences).open(),
        "How much of this computer long work may use.",
    )
