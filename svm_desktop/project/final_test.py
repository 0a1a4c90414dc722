"""Edits for the final test: rows that leave the table, so that nothing can see them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from svm_desktop.contracts.errors import SvmError
from svm_desktop.data.splits import Validation, split_rows
from svm_desktop.project.state import Project, SeparateTest

SHARE = 0.2
_COLUMNS_COMPARED = 20


def set_aside(project: Project) -> Project:
    """The rows are drawn as for a hold-out: by class or the latest, and groups whole."""
    if project.final_test is not None:
        return project
    dataset = project.dataset()
    dataset.check_trainable()
    ((_, test),) = split_rows(dataset, Validation("holdout", share=SHARE), project.settings.seed)
    final = project.raw_table.loc[np.sort(project.ids[test])]
    return replace(project, raw_table=project.raw_table.drop(final.index), final_test=final)


def open_test(project: Project) -> Project:
    """The rows score the model as a test file's would, until another way to score is chosen."""
    if project.final_test is None or project.final_test_is_open:
        return project
    return replace(project, test=SeparateTest("final test", project.final_test, final=True))


def is_revealed_by(project: Project, table: pd.DataFrame) -> bool:
    """Whether scoring this table scores most of the final test, as the imported file would.

    The table has been through the column edits.
    """
    final = project.final_test
    label = [project.roles.label] if project.needs_label else []
    columns = [*label, *project.roles.features[:_COLUMNS_COMPARED]]
    if final is None or not set(columns) <= set(table.columns):
        return False
    hidden, scored, known = (
        pd.util.hash_pandas_object(rows[columns], index=False)
        for rows in (project.in_scope(final), table, project.all_rows)
    )
    # A row that also stands in the table may be in any file by chance.
    return bool(hidden[~hidden.isin(known)].isin(scored).mean() > 0.5)


def is_in_view(project: Project) -> bool:
    """Whether the score on screen rests on the final test's rows."""
    test = project.test
    if test is None or project.final_test is None:
        return False
    with suppress(SvmError):  # Rows that lack a column give no score.
        return test.final or is_revealed_by(project, project.test_table)
    return False


def put_back(project: Project) -> Project:
    if project.final_test is None:
        return project
    table = pd.concat([project.raw_table, project.final_test]).sort_index()
    test = None if project.final_test_is_open else project.test
    return replace(project, raw_table=table, final_test=None, test=test)
