import pandas as pd
import pytest

from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.samples import sample_table
from svm_desktop.project import edits
from svm_desktop.project.state import new_project
from svm_desktop.results.fit import fit_project


@pytest.mark.parametrize("stranger", [135, 146, 160, 175])
def test_a_wine_of_another_kind_ranks_first_although_it_lies_on_the_boundary(stranger):
    wines = sample_table("wine").iloc[:, :13]
    table = pd.concat([wines[:30], wines.iloc[[stranger]], wines[30:59]])
    project = new_project(table, ColumnRoles(None, tuple(table.columns)), "wines")
    assert fit_project(edits.set_task(project, "novelty")).rows.novelty_ranks[30] == 1
