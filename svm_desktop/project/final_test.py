"""Edits for the final test: rows that leave the table, so that nothing can see them."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from svm_desktop.data.splits import Validation, split_rows
from svm_desktop.project.state import Project, SeparateTest

SHARE = 0.2


def set_aside(project: Project) -> Project:
    """The rows are drawn as for a hold-out: by class or the latest, and groups whole."""
    if project.final_test is not None:
        return project
    dataset = project.dataset()
    dataset.check_trainable()
    ((_, test),) = split_rows(dataset, Validation("holdout", share=SHARE), project.settings.seed)
    final = project.table.iloc[test].sort_index()
    return replace(project, table=project.table.drop(final.index), final_test=final)


def open_test(project: Project) -> Project:
    """The rows score the model as a test file's would, until another way to score is chosen."""
    if project.final_test is None or project.final_test_is_open:
        return project
    return replace(project, test=SeparateTest("final test", project.final_test, final=True))


def put_back(project: Project) -> Project:
    if project.final_test is None:
        return project
    table = pd.concat([project.table, project.final_test]).sort_index()
    test = None if project.final_test_is_open else project.test
    return replace(project, table=table, final_test=None, test=test)
