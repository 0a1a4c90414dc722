"""Steps that the app lacks, to show that the rest of it asks the steps and never guesses."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, Normalizer
from sklearn.svm import SVC

from svm_desktop.analysis.calibrating import held_out_values
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.importance import permutation_importance
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.fitting import fit_model
from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.analysis.preparation import preparer
from svm_desktop.analysis.preparation.steps import Affine, FittedStep
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.tuning import search
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.splits import Validation, k_fold
from svm_desktop.export.libsvm_model import write_libsvm
from svm_desktop.export.onnx_model import write_onnx
from svm_desktop.export.outcome import UnsupportedModelError
from svm_desktop.export.script import write_script
from svm_desktop.project.view import ViewSettings
from svm_desktop.results.scene import build_scene
from tests.export.cases import NUMERIC, awkward_table, fit_of, new_rows
from tests.export.test_libsvm_model import scaled_rows
from tests.export.test_onnx_model import run as run_onnx

UNSCALED = Settings(C=4, gamma=2, scaling="none")


@dataclass(frozen=True, eq=False)
class MaxAbs(FittedStep):
    """It learns, and is affine."""

    name: ClassVar = "max_abs"
    is_linear: ClassVar = True
    largest: np.ndarray

    @classmethod
    def fit(cls, x, training):
        return cls(np.abs(x.numbers).max(axis=0))

    def transform(self, x):
        return replace(x, numbers=x.numbers / self.largest)

    def output_schema(self, schema):
        return schema

    def learned_from(self, x):
        return True

    def affine(self, schema):
        return Affine(0 * self.largest, 1 / self.largest)


class UnitLength(FittedStep):
    """It learns nothing, is not affine, and mixes the columns."""

    name = "unit_length"

    @classmethod
    def fit(cls, x, training):
        return cls()

    def transform(self, x):
        return replace(x, numbers=x.numbers / np.linalg.norm(x.numbers, axis=1, keepdims=True))

    def output_schema(self, schema):
        return schema

    def learned_from(self, x):
        return False


@pytest.fixture
def add_step(monkeypatch):
    def add(step):
        usual, added = preparer.steps_for, preparer.PlannedStep(step.name, step.fit)
        monkeypatch.setattr(
            preparer, "steps_for", lambda chosen: [*usual(chosen)[:-1], added, usual(chosen)[-1]]
        )

    return add


def table_with_a_far_row():
    """A fold that holds the far row out learns quite another scale."""
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 3))
    y = (x[:, 0] + random.normal(0, 0.5, 80) > 0).astype(int)
    x[0] *= 12
    return x, y


@pytest.mark.parametrize(("step", "oracle"), [(MaxAbs, MaxAbsScaler), (UnitLength, Normalizer)])
def test_scoring_tuning_and_calibration_fit_a_step_inside_each_fold(add_step, step, oracle):
    add_step(step)
    x, y = table_with_a_far_row()
    dataset = make_dataset(x, y)
    expected, folds = np.empty(len(y)), list(k_fold(dataset, 5, seed=0))
    for train, test in folds:
        theirs = make_pipeline(oracle(), SVC(C=4, gamma=2)).fit(x[train], y[train])
        expected[test] = theirs.decision_function(x[test])

    scored = cross_validate(plan_split(dataset, Validation(), 0), svm_learner(UNSCALED))
    np.testing.assert_allclose(scored.outputs[:, 1], expected[scored.rows], atol=0.01)

    plan = SearchPlan(grid=ParameterGrid(C=(4,), gamma=(2,)), refine=False)
    accuracies = [np.mean((expected[test] > 0) == y[test]) for _, test in folds]
    assert search(dataset, UNSCALED, plan).fold_scores[0] == pytest.approx(accuracies)

    positives, _ = held_out_values(fit_model(dataset, UNSCALED), dataset).sides(0)
    np.testing.assert_allclose(np.sort(positives), np.sort(expected[y == 1]), atol=0.01)


def test_importance_shuffles_the_users_columns_before_a_step_mixes_them(add_step):
    add_step(UnitLength)
    random = np.random.default_rng(0)
    y = np.arange(200) % 2
    x = np.column_stack([np.full(200, 1.0), 0.5 + 2 * y + random.normal(0, 0.1, 200)])
    dataset = make_dataset(x, y)
    held_out = cross_validate(plan_split(dataset, Validation(), 0), svm_learner(UNSCALED))
    constant, telling = permutation_importance(held_out, fit_model(dataset, UNSCALED)).drop
    # Once prepared, the constant column tells the classes apart as well as the other.
    assert constant == 0 and telling > 0.4


@pytest.mark.filterwarnings("ignore::svm_desktop.contracts.errors.UnseenCategoryWarning")
def test_slices_and_exports_follow_an_affine_step(add_step, tmp_path):
    add_step(MaxAbs)
    table = awkward_table(2).assign(constant=np.arange(120.0))
    fit = fit_of(table, Settings(gamma=2))
    model, grid = fit.model, PixelGrid(-1, 4, -5, 3, 6, 5)

    surface = build_scene(fit, ViewSettings("features", *NUMERIC[:2], held_row=3)).surface(grid)
    across, up = (values.ravel() for values in np.meshgrid(grid.xs, grid.ys))
    rows = table.loc[[3] * len(up)].assign(**{NUMERIC[0]: across, NUMERIC[1]: up})
    np.testing.assert_allclose(surface.f.ravel(), model.decision_function(rows), atol=1e-5)

    scores = run_onnx(model, new_rows(), tmp_path)["scores"][:, 1]
    np.testing.assert_allclose(scores, model.decision_function(new_rows()), atol=1e-6)
    paths = write_libsvm(model, fit.dataset, tmp_path / "model").paths
    np.testing.assert_allclose(
        scaled_rows(paths, fit.x.shape[1]), fit.x[model.training_rows], atol=1e-9
    )


def test_what_cannot_follow_a_step_refuses_rather_than_leaving_it_out(add_step, tmp_path):
    add_step(UnitLength)
    fit = fit_of(awkward_table(2))
    assert build_scene(fit, ViewSettings("features", *NUMERIC[:2])).plane is None
    assert build_scene(fit, ViewSettings("principal")) is not None
    for export in (
        lambda path: write_onnx(fit.model, path),
        lambda path: write_libsvm(fit.model, fit.dataset, path),
        lambda path: write_script(fit, path),
    ):
        with pytest.raises(UnsupportedModelError, match="unit_length"):
            export(tmp_path / "model")
    assert not list(tmp_path.iterdir())
