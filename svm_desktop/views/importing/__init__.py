"""Opening and pasting tables, the import preview, and merging labels that look alike."""

from svm_desktop.views.importing.label_merger import LabelMerger
from svm_desktop.views.importing.table_opener import TableOpener
from svm_desktop.views.importing.table_reader import TableReader
from svm_desktop.views.shell.shell import Shell


def install(shell: Shell) -> None:
    shell.register(TableReader(shell))
    shell.register(TableOpener(shell))
    shell.register(LabelMerger(shell))
