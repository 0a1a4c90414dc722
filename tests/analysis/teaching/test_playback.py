import numpy as np
import pytest

from svm_desktop.analysis.teaching import descent
from svm_desktop.analysis.teaching.playback import record
from svm_desktop.contracts.errors import InputError
from svm_desktop.solver import smo_steps
from tests.analysis.teaching.cases import fitted, problem_of, separable

MODELS = {
    "gaussian": lambda: fitted("moons", C=10.0),
    "weighted": lambda: fitted("unbalanced", kernel="poly", class_weight="balanced"),
    "three classes": lambda: fitted("penguins", kernel="linear"),
    "hard margin": separable,
}


def recorded(fit, **options):
    return record(problem_of(fit), fit.model.expansions.kernel, **options)


@pytest.mark.parametrize("name", MODELS)
def test_playback_climbs_to_the_fast_solvers_optimum(name):
    fit = MODELS[name]()
    recording = recorded(fit)
    assert recording.converged
    assert (np.diff(recording.dual) >= -1e-10).all()
    assert (recording.primal >= recording.dual[-1] - 1e-9).all()
    assert recording.dual[-1] == pytest.approx(fit.model.expansions.machines[0].dual, rel=1e-4)
    assert recording.gap_at(len(recording.steps)) < 0.005
    last = recording.model_at(len(recording.steps), fit.model, fit.x, 0)
    assert last.expansions.values(fit.x) == pytest.approx(
        fit.model.expansions.values(fit.x), abs=0.02
    )


def test_the_model_after_any_step_is_the_one_that_smo_had():
    fit = MODELS["three classes"]()
    problem, recording = problem_of(fit), recorded(fit)
    assert not recording.model_at(0, fit.model, fit.x, 0).expansions.values(fit.x)[:, 0].any()
    matrix = problem.x @ problem.x.T
    for done, step in enumerate(smo_steps(matrix, problem.y, problem.limits), 1):
        assert recording.alpha_at(done) == pytest.approx(step.alpha, abs=1e-9)
        model = recording.model_at(done, fit.model, fit.x, 0)
        assert model.expansions.values(problem.x)[:, 0] == pytest.approx(step.f, abs=1e-8)
        if done == 20:
            break


def test_a_recording_that_is_cut_short_says_so():
    recording = recorded(fitted("moons"), most_steps=5)
    assert len(recording.steps) == 5 and not recording.converged


def test_a_kernel_without_a_feature_space_has_no_primal():
    recording = recorded(fitted("moons", kernel="sigmoid"))
    assert np.isnan(recording.primal).all()
    assert (np.diff(recording.dual) >= -1e-10).all()


@pytest.mark.parametrize(
    ("name", "passes"), [("moons", 300), ("unbalanced", 300), ("breast_cancer", 3000)]
)
def test_gradient_descent_gets_within_one_percent(name, passes):
    fit = fitted(name, kernel="linear")
    problem, optimum = problem_of(fit), fit.model.expansions.machines[0].dual
    run = descent.descend(problem, descent.good_rate(problem, passes), passes)
    w, b = run.weights[-1, :-1], run.weights[-1, -1]
    primal = w @ w / 2 + np.maximum(1 - problem.y * (problem.x @ w + b), 0).sum()
    assert run.primal[-1] == pytest.approx(primal)
    assert optimum <= primal <= 1.01 * optimum
    assert run.outcome(optimum) == "arrived"


@pytest.mark.parametrize(
    ("rate", "outcome"), [(1e-6, "slow"), (0.5, "bouncing"), (2.5, "diverged"), (1e6, "diverged")]
)
def test_a_bad_rate_is_named_and_never_overflows(rate, outcome):
    fit = fitted("moons", kernel="linear")
    run = descent.descend(problem_of(fit), rate, 2000)
    assert run.outcome(fit.model.expansions.machines[0].dual) == outcome
    assert np.isfinite(run.primal).all() and len(run.weights) == len(run.primal)


@pytest.mark.parametrize("value", [0, -1, np.inf, np.nan, 1e7])
def test_impossible_rates_and_passes_are_refused(value):
    for check in (descent.checked_rate, descent.checked_passes):
        with pytest.raises(InputError):
            check(value)
