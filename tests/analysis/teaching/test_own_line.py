import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

from svm_desktop.analysis.teaching.machine_problem import MachineProblem
from svm_desktop.analysis.teaching.own_line import score_line, score_weights
from tests.analysis.teaching.cases import fitted, problem_of, separable


def three_rows(limit):
    x = np.array([[0.0, 0.0], [4.0, 0.0], [7.0, 3.0]])
    return MachineProblem(np.array([10, 11, 12]), x, np.array([-1.0, 1, 1]), np.full(3, limit))


def upright(at):
    return np.array([at, 0.0]), np.array([at, 1.0])


def test_a_hard_margin_reaches_the_nearest_row_whichever_way_the_line_is_drawn():
    for ends in (upright(1), upright(1)[::-1]):
        score = score_line(three_rows(np.inf), *ends)
        assert (score.margin, score.nearest, score.cost) == (2, 1, 0.5)
        assert score.touching.tolist() == [10]
        assert not len(score.wrong)


def test_a_line_with_an_error_has_no_hard_margin():
    score = score_line(three_rows(np.inf), *upright(5))
    assert (score.margin, score.cost, score.wrong.tolist()) == (0, np.inf, [11])


def test_a_row_on_the_line_is_an_error():
    assert score_line(three_rows(np.inf), *upright(4)).wrong.tolist() == [11]


def test_a_flat_model_has_an_endless_margin():
    score = score_weights(three_rows(1.0), np.zeros(2), 1.0)
    assert (score.margin, score.cost, score.wrong.tolist()) == (np.inf, 2, [10])


@pytest.fixture(scope="module", params=[0.01, 1.0, 100.0])
def soft(request):
    return fitted("unbalanced", kernel="linear", C=request.param, class_weight="balanced")


@given(angle=st.floats(0, np.pi), offset=st.floats(-2, 2))
def test_any_line_gets_its_least_cost_and_never_beats_the_model(soft, angle, offset):
    problem = problem_of(soft)
    normal = np.array([np.cos(angle), np.sin(angle)])
    score = score_line(problem, normal * offset, normal * offset + normal[::-1] * [1, -1])
    clearances = problem.y * (problem.x @ normal - offset)
    least = minimize_scalar(
        lambda s: s * s / 2 + problem.limits @ np.maximum(1 - s * clearances, 0),
        bounds=(-200, 200),
        options={"xatol": 1e-10},
    ).fun
    assert score.cost == pytest.approx(least, rel=1e-5)
    assert score.cost >= soft.model.expansions.machines[0].dual


@pytest.mark.parametrize("c", [np.inf, 0.1])
def test_the_models_own_line_scores_as_the_model(c):
    fit = separable(C=c)
    problem, machine = problem_of(fit), fit.model.expansions.machines[0]
    w, b = fit.model.expansions.weights(0), machine.intercept
    foot = -b * w / (w @ w)
    for score in (
        score_weights(problem, w, b),
        score_line(problem, foot, foot + w[::-1] * [1, -1]),
    ):
        assert score.margin == pytest.approx(2 / machine.weight_norm, rel=5e-3)
        assert score.cost == pytest.approx(machine.dual, rel=5e-3)
