import numpy as np
import pandas as pd
import pytest

from svm_desktop.analysis.teaching.support_only import machines_without_free, retrain_on_support
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project import edits
from svm_desktop.project.state import new_project
from svm_desktop.results.fit import fit_project
from tests.analysis.teaching.cases import fitted, separable


def retrained(fit):
    return retrain_on_support(fit.model, fit.dataset, fit.x)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("moons", {}),
        ("unbalanced", {"class_weight": "balanced", "C": 10.0}),
        ("breast_cancer", {"kernel": "linear"}),
        ("penguins", {"kernel": "poly"}),
        ("wine", {"multiclass": "ovr"}),
        ("iris", {"multiclass": "thrifty"}),
    ],
)
def test_the_support_vectors_alone_give_the_same_model(name, settings):
    fit = fitted(name, **settings)
    result = retrained(fit)
    assert result.kept.tolist() == fit.model.support.tolist()
    assert len(result.kept) < len(fit.x)
    change = np.abs(
        result.model.expansions.values(fit.x) - fit.model.expansions.values(fit.x)
    ).max()
    assert change < 0.01
    assert result.f_change == pytest.approx(change, abs=1e-9)
    assert result.stayed and result.changed_predictions == 0


def test_kept_rows_are_positions_in_a_table_with_excluded_rows():
    fit = separable()
    assert retrained(fit).kept.tolist() == np.flatnonzero(fit.rows.is_support).tolist()


def test_with_no_free_support_vector_only_b_moves():
    # w = 0.2. The rows at ∓1 allow b from −0.8 to 0.8, and the one at 3 raises the floor to 0.4.
    table = pd.DataFrame({"x": [-1.0, 1.0, 3.0], "class": ["A", "B", "B"]})
    project = new_project(table, ColumnRoles("class", ("x",)), "Three rows")
    fit = fit_project(edits.set_settings(project, kernel="linear", C=0.1, scaling="none"))
    result = retrained(fit)
    assert machines_without_free(fit.model) == [0]
    assert (fit.model.intercept, result.model.intercept) == pytest.approx((0.6, 0), abs=1e-6)
    assert result.only_b_moved and not result.stayed
    assert result.changed_predictions == 1
