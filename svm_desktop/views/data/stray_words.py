"""The way on, where words keep a column from being predicted as a number."""

from __future__ import annotations

from functools import partial

from svm_desktop.results.task_choice import StrayWordsError, predict_numbers
from svm_desktop.views.data.editor import TableEditor
from svm_desktop.views.shell.notice_cards import Notice


def stray_words_notice(editor: TableEditor, error: StrayWordsError) -> Notice:
    change = partial(predict_numbers, column=error.column)
    fix = partial(editor.apply, "Predict a number", change)
    return Notice(str(error), "Treat the words as missing", fix)
