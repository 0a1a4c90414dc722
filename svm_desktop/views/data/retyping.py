"""Changing the type of columns. Words that would be lost are named first."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.contracts.wording import counted, quoted_names
from svm_desktop.data.editing.columns import NUMBER, TEXT, Retype
from svm_desktop.data.summaries import holds_numbers
from svm_desktop.project.data_edits import add_column_edit, remove_column_edit
from svm_desktop.project.state import Project
from svm_desktop.views.data.editor import TableEditor
from svm_desktop.views.data.wording import columns_title
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell


class _LostWordsError(InputError):
    pass


def retype(shell: Shell, names: Sequence[str], to_numbers: bool, lose_words: bool = False) -> None:
    def refuse(problem: SvmError) -> None:
        insist = partial(retype, shell, names, to_numbers, lose_words=True)
        fix = "Make them missing" if isinstance(problem, _LostWordsError) else ""
        shell.notices.problem(Notice(str(problem), fix, insist))

    label = f"Treat {columns_title(names)} as {'numbers' if to_numbers else 'categories'}"
    change = partial(_retyped, names=names, to_numbers=to_numbers, lose_words=lose_words)
    shell.feature(TableEditor).apply(label, change, failed=refuse)


def _retyped(project: Project, names: Sequence[str], to_numbers: bool, lose_words: bool) -> Project:
    """Going straight back to the old type takes the edit back, rather than adding another."""
    table, last = project.all_rows, next(reversed(project.column_edits), None)
    others = set(table.columns[holds_numbers(table) != to_numbers])
    columns = tuple(name for name in names if name in others)
    if not columns:
        return project
    if isinstance(last, Retype) and set(last.columns) == set(columns):
        return remove_column_edit(project, len(project.column_edits) - 1)
    edit = Retype(columns, NUMBER if to_numbers else TEXT, project.source.form.decimal)
    edited = add_column_edit(project, edit)
    for name in columns if to_numbers and not lose_words else ():
        words = table[name][edited.all_rows[name].isna()].dropna()
        if len(words):
            raise _LostWordsError(
                f"“{name}” has words in {counted(len(words), 'cell')}: "
                f"{quoted_names(words.unique().tolist())}."
            )
    return edited
