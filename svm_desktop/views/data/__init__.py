"""The Data page, on which the table's columns are seen and repaired."""

from functools import partial

from svm_desktop.results.task_choice import StrayWordsError
from svm_desktop.views.data.commands import DataCommands
from svm_desktop.views.data.editor import TableEditor
from svm_desktop.views.data.page import PAGE, DataPage
from svm_desktop.views.data.spectrum_advice import OtherTargetAdvice
from svm_desktop.views.data.stray_words import stray_words_notice
from svm_desktop.views.data.suspicious_values import SuspiciousValueAdvice
from svm_desktop.views.shell.pages import Page
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.column_summaries import ColumnSummaries


def install(shell: Shell) -> None:
    shell.register(ColumnSummaries(shell.workspace))
    editor = shell.register(TableEditor(shell.workspace))
    shell.notices.remedies[StrayWordsError] = partial(stray_words_notice, editor)
    shell.register(SuspiciousValueAdvice(shell))
    shell.register(OtherTargetAdvice(shell))
    page = shell.register(DataPage(shell))
    shell.register(DataCommands(shell, page))
    tip = "See what each column holds, and repair the table."
    shell.pages.add(Page(PAGE, "Data", tip, -100, page, 1, ("right",), page.table_holder))
