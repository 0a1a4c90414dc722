"""The Data page, on which the table's columns are seen and repaired."""

from svm_desktop.views.data.commands import DataCommands
from svm_desktop.views.data.editor import TableEditor
from svm_desktop.views.data.page import PAGE, DataPage
from svm_desktop.views.data.suspicious_values import SuspiciousValueAdvice
from svm_desktop.views.shell.pages import Page
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.column_summaries import ColumnSummaries


def install(shell: Shell) -> None:
    shell.register(ColumnSummaries(shell.workspace))
    shell.register(TableEditor(shell.workspace))
    shell.register(SuspiciousValueAdvice(shell))
    page = shell.register(DataPage(shell))
    shell.register(DataCommands(shell, page))
    tip = "See what each column holds, and repair the table."
    shell.pages.add(Page(PAGE, "Data", tip, -100, page, 1, ("right",), page.table_holder))
