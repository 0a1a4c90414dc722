"""What concerns the application and no project: layout, preferences and error reports."""

from svm_desktop.views.application.budget_dialog import BudgetDialog, restore_budget
from svm_desktop.views.application.error_reporter import ErrorReporter
from svm_desktop.views.application.window_layout import WindowLayout
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    for feature in (WindowLayout, ErrorReporter):
        shell.register(feature(shell))
    restore_budget(shell.preferences)
    shell.commands.add(
        "Edit",
        900,
        "Threads and &memory…",
        lambda: BudgetDialog(shell.window, shell.preferences).open(),
        "How much of this computer long work may use.",
    )
