"""A step adapts and says so, or one sentence names the cause and a remedy."""

import pickle
import warnings

import numpy as np
import pytest
from scipy.signal import savgol_filter

import svm_desktop as svm
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.evaluation.cross_validation import cross_validate, svm_learner
from svm_desktop.analysis.evaluation.plan import plan_split
from svm_desktop.analysis.fitting import fit_model, fold_notes
from svm_desktop.analysis.prediction import predict_rows
from svm_desktop.contracts.errors import PreparationWarning, StepError, SvmError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.contracts.steps import parse_step
from svm_desktop.data.splits import Validation
from tests.spectra_cases import NAMES, every_step, spectra

pytestmark = pytest.mark.filterwarnings("error", "ignore:almost all baseline points")


def adapted(words, x, y, *steps):
    with pytest.warns(PreparationWarning, match=words):
        return svm.fit(x, y, scaling="none", steps=steps)


def test_a_long_window_is_shortened():
    x, y = spectra(20)
    model = adapted("101, is longer than the spectrum with 40 .* of 39", x, y, "savgol:window=101")
    np.testing.assert_allclose(model.encode(x), savgol_filter(x, 39, 2))


@pytest.mark.parametrize(
    ("steps", "words", "width"),
    [
        (["select:k=50"], "asks for 50 columns, but gets only 40", 40),
        (["select:k=50,by=rfe"], "asks for 50 columns, but gets only 40", 40),
        (["pca:components=30"], "20 training rows of 40 columns have only 19", 19),
        (["cut:low=1,high=2"], "drops no column of the spectrum, which runs from 1000 to 1156", 40),
        (["cut:low=1008,high=1020", "baseline"], "2 points is too short", 36),
        (["cut:low=1004,high=1020", "savgol:derivative=2"], "a window of 1 and order 0", 35),
    ],
)
def test_a_step_that_gets_too_little_makes_do(steps, words, width):
    x, y = spectra(20)
    assert adapted(words, x, y, *steps).encode(x).shape == (20, width)


def test_what_only_a_fold_lacks_is_said_once():
    dataset, settings = make_dataset(*spectra(22)), Settings(steps=["pca:components=19"])
    model = fit_model(dataset, settings)
    scored = cross_validate(plan_split(dataset, Validation(), 0), svm_learner(settings))
    (note,) = fold_notes(model, scored.preparation_notes)
    assert note.startswith("In a fold, the step “pca” asks for 19") and not model.preparation.notes


@pytest.mark.parametrize("before", [[], ["savgol"], ["savgol:derivative=2"], ["baseline"]])
def test_a_flat_row_becomes_zeros_under_snv(before):
    x, y = spectra(20)
    x.iloc[4] = 0.1 + 0.2
    model = adapted("Row 5: flat", x, y, *before, "snv")
    with pytest.warns(PreparationWarning, match="Row 2: flat, so “snv” gives zeros"):
        assert not model.encode(x[3:6])[1].any()


def test_a_blanked_range_stays_zero_rather_than_rounding_that_the_scaling_magnifies():
    x, y = spectra(20)
    x[NAMES[15:30]] = 0.0
    assert not svm.fit(x, y, steps=["savgol:window=5,derivative=1"]).encode(x)[:, 17:28].any()


def test_the_logarithm_refuses_training_rows_and_offers_an_offset_that_works():
    x, y = spectra(20)
    x.iloc[3, 5] = 0
    with pytest.raises(StepError, match=f"“{NAMES[5]}” has 0; .* log:offset=1,") as refusal:
        svm.fit(x, y, steps=["log"])
    error = pickle.loads(pickle.dumps(refusal.value))  # As from a cluster.
    assert svm.fit(x, y, steps=[parse_step(error.step).changed(**error.remedy).text]).converged


def test_a_new_value_without_a_logarithm_is_flagged_and_stops_no_other_row():
    x, y = spectra(20)
    model, new = svm.fit(x, y, scaling="none", steps=["log"]), x[:3].copy()
    new.iloc[1, 5] = -2
    with pytest.warns(PreparationWarning, match="Row 2: a value of 0 or less"):
        assert model.encode(new)[1, 5] == pytest.approx(np.log2(x[NAMES[5]].min()))
    assert ["“log”" in text for text in predict_rows(model, new).flag_texts] == [False, True, False]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (
            ["crop:low=1,high=2"],
            "leaves no column of the spectrum, which runs from 1000 to 1156 nm",
        ),
        (["cut:low=0"], "leaves no column"),
        (["crop:low=1000,high=1000", "snv"], "needs 2 or more numeric columns, but gets 1"),
        (["crop:low=1100", "crop:high=1050"], "which runs from 1100 to 1156"),
        (["crop:high=1008", "savgol:order=4,derivative=3"], "derivative 3 of 3 points"),
    ],
)
def test_a_step_that_gets_nothing_is_refused(steps, words):
    with pytest.raises(StepError, match=words):
        svm.fit(*spectra(20), steps=steps)


def test_without_an_axis_the_steps_take_every_number_but_cannot_crop():
    x, y = spectra(20)
    found = svm.fit(x.to_numpy(), y, scaling="none", steps=["savgol"]).encode(x.to_numpy())
    np.testing.assert_allclose(found, savgol_filter(x, 15, 2))
    with pytest.raises(StepError, match="named by numbers"):
        svm.fit(x.to_numpy(), y, steps=["crop:low=2,high=9"])


@pytest.mark.parametrize(("cell", "words"), [("n.d.", "not numbers"), (np.nan, "every cell is")])
def test_a_text_or_empty_column_among_the_spectra_is_skipped(cell, words):
    x, y = spectra(20)
    model = adapted(f"skip “{NAMES[9]}”.*{words}", x.assign(**{NAMES[9]: cell}), y, "snv")
    rest = svm.fit(x.drop(columns=NAMES[9]), y, scaling="none", steps=["snv"])
    places = [model.preparation.feature_names.index(name) for name in rest.selected]
    np.testing.assert_allclose(
        model.encode(x.assign(**{NAMES[9]: cell}))[:, places], rest.encode(x)
    )


def test_a_missing_cell_is_filled_first():
    x, y = spectra(20)
    gappy = x.copy()
    gappy.iloc[2, 7], x.iloc[2, 7] = np.nan, x[NAMES[7]].drop(2).median()
    model = adapted("Empty cells .* median", gappy, y, "snv")
    np.testing.assert_allclose(model.encode(gappy), model.encode(x))


@pytest.mark.parametrize("text", list(every_step()))
def test_awkward_rows_give_finite_answers_or_a_refusal(text):
    x, y = spectra(8)
    tables = [x * 1e300, x * 1e-300, -x, x * 0 + y[:, None], x.iloc[:, :1], x.astype(str), x[:2]]
    warnings.simplefilter("ignore", PreparationWarning)
    for table in tables:
        try:
            model = svm.fit(table, y[: len(table)], steps=[text])
        except SvmError:
            continue
        assert np.isfinite(model.decision_function(table)).all()
        assert model.predict(table[:0]).shape == (0,)
