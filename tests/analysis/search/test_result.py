"""Choosing the best cell, finer and wider grids, and where the cells lie on the heatmap."""

from dataclasses import replace

import numpy as np
import pytest

from svm_desktop.analysis.search.description import cell_table
from svm_desktop.analysis.search.mesh import cell_mesh
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan, spaced_values
from svm_desktop.analysis.search.refinement import (
    Edge,
    edges_at_best,
    extended,
    grid_around,
    grid_between,
)
from svm_desktop.analysis.search.result import ranked
from svm_desktop.contracts.errors import InputError
from tests.analysis.search.examples import at, result_with

PLAN = SearchPlan(grid=ParameterGrid(C=(1, 4, 16), gamma=(0.25, 1, 4)))


def winning(*cells):
    return lambda *cell: [0.9, 0.9] if cell in cells else [0.5, 0.5]


def test_the_presets_are_the_classic_grids():
    quick, full = SearchPlan(), SearchPlan().with_preset("full", "gamma")
    assert np.log2(quick.grid["C"]).tolist() == list(range(-5, 16, 2))
    assert np.log2(quick.grid["gamma"]).tolist() == list(range(-15, 4, 2))
    assert (
        np.log2(full.grid["C"]).tolist()
        == np.log2(full.grid["gamma"]).tolist()
        == list(range(-15, 16))
    )


def test_typed_ranges_are_even_on_their_own_scale():
    assert spaced_values("C", 0.1, 100, 4) == (0.1, 1, 10, 100)
    assert spaced_values("gamma", 0.25, 4, 5) == (0.25, 0.5, 1, 2, 4)
    assert spaced_values("coef0", -1, 1, 3) == (-1, 0, 1)
    assert spaced_values("degree", 2, 4, 9) == (2, 3, 4)


@pytest.mark.parametrize(
    ("low", "high", "count", "cause"),
    [(8, 2, 3, "reversed"), (1, 2, 0, "empty"), (0, 2, 3, "above 0"), (1, np.inf, 3, "finite")],
)
def test_bad_ranges_name_their_cause(low, high, count, cause):
    with pytest.raises(InputError, match=cause):
        spaced_values("C", low, high, count)


@pytest.mark.parametrize(
    ("tied", "best"),
    [
        ([(16, 1), (4, 1)], (4, 1)),
        ([(4, 4), (4, 1)], (4, 1)),
        ([(1, 4), (4, 0.25)], (4, 0.25)),
        ([(1, 4), (4, 4), (4, 1), (16, 1), (16, 0.25)], (4, 1)),
    ],
)
def test_ties_go_to_the_smoother_model(tied, best):
    result = result_with(PLAN, winning(*tied))
    assert result.cell(result.best) == at(*best)


def test_a_tie_goes_to_a_fit_that_converged():
    result = result_with(PLAN, winning((1, 1), (4, 1)))
    result.cells.converged[result.cells.index[at(1, 1)]] = False
    assert result.cell(result.best) == at(4, 1)


def test_of_kernels_that_tie_the_simpler_leads():
    results = [result_with(PLAN, lambda *_: [1, 1], name) for name in ("poly", "rbf", "linear")]
    assert [result.settings.kernel for result in ranked(results)] == ["linear", "rbf", "poly"]


def test_one_standard_error_is_that_of_the_best_cell():
    scores = {(4, 1): [0.8, 1.0], (1, 1): [0.81, 0.81], (16, 1): [0.6, 0.98]}
    result = result_with(PLAN, lambda *cell: scores.get(cell, [0.5, 0.5]))
    assert result.standard_errors[result.best] == pytest.approx(0.1)
    table = cell_table([result])
    near = table[table["within one standard error"]]
    assert near[["C", "gamma", "best"]].to_numpy().tolist() == [[1, 1, False], [4, 1, True]]


def test_a_best_cell_on_the_edge_extends_the_grid_that_way():
    assert edges_at_best(result_with(PLAN, winning((4, 1)))) == []
    edges = edges_at_best(result_with(PLAN, winning((16, 0.25))))
    assert edges == [Edge("C", 1), Edge("gamma", -1)]
    wider = extended(PLAN, edges)
    assert wider.grid["C"] == (1, 4, 16, 64, 256, 1024)
    assert wider.grid["gamma"] == (2**-8, 2**-6, 2**-4, 0.25, 1, 4)


@pytest.mark.parametrize(
    ("best", "finer", "edges"),
    [
        ((4, 2**1.5), (2, 2**1.5, 4), []),
        ((4, 4), (2, 4, 8), []),
        ((4, 4), (1, 2, 4), [Edge("gamma", 1)]),
        ((4, 8), (2, 4, 8), [Edge("gamma", 1)]),
    ],
)
def test_a_best_cell_is_on_the_edge_only_if_nothing_further_was_tried(best, finer, edges):
    grid = ParameterGrid(C=(2.0, 4.0), gamma=finer)
    assert edges_at_best(result_with(PLAN, winning(best), finer=[grid])) == edges


def test_degree_one_is_no_edge():
    plan = replace(PLAN, grid=ParameterGrid(C=(1, 4, 16), degree=(1, 2, 3)))
    assert edges_at_best(result_with(plan, winning((4, 1)), "poly")) == []


def test_finer_grids_meet_the_cells_already_scored():
    plan = SearchPlan(grid=ParameterGrid(C=(0.1, 10, 1000), gamma=(0.01, 1)))
    result = result_with(plan, winning())
    finer = grid_around(result, at(10, 1), halvings=1)
    assert finer == {"C": (0.1, 1, 10, 100, 1000), "gamma": (0.01, 0.1, 1)}
    assert grid_between(result, {"C": (6.1, -0.2), "gamma": (-3, 3)})["C"] == (
        1,
        2,
        4,
        8,
        16,
        32,
        64,
    )


def test_finer_cells_are_dots_on_the_first_grid_and_arrows_walk_through_both():
    result = result_with(
        PLAN, winning((4, 1)), finer=[ParameterGrid(C=(2.0, 4.0), gamma=(1.0, 2.0))]
    )
    mesh, index = cell_mesh(result), result.cells.index
    assert mesh.owners.shape == (3, 3) and mesh.extent == (-1, 5, -3, 3)
    assert {*mesh.dots} == {index[at(c, gamma)] for c in (2, 4) for gamma in (1, 2)}
    assert mesh.at(0, 0) == index[at(1, 1)]
    assert mesh.at(0.8, 0) == index[at(2, 1)]
    assert mesh.at(2, 1.2) == index[at(4, 2)]
    assert mesh.at(5.5, 0) is None
    walked = [index[at(1, 1)]]
    for _ in range(4):
        walked.append(mesh.neighbour(walked[-1], 1, 0))
    assert [result.cell(place)["C"] for place in walked] == [1, 2, 4, 16, 16]
    assert mesh.neighbour(index[at(4, 1)], 0, -1) == index[at(4, 0.25)]


def test_the_outline_surrounds_the_chosen_cells():
    result = result_with(PLAN, winning((1, 0.25), (4, 0.25)))
    segments = cell_mesh(result).outline(result.near_best)
    assert np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum() == 12
    assert (segments.min(axis=(0, 1)).tolist(), segments.max(axis=(0, 1)).tolist()) == (
        [-1, -3],
        [3, -1],
    )
