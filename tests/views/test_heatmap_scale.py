"""The heatmap's colours, and how its values are written."""

import numpy as np
import pytest

from svm_desktop.analysis.search.plan import Cell
from svm_desktop.views.tune.cell_names import axis_labels, cell_title
from svm_desktop.views.tune.score_scale import score_scale


@pytest.mark.parametrize(
    ("values", "finest"),
    [
        (np.r_[np.linspace(50, 65, 80), np.linspace(95, 100, 30)], 1),
        (np.r_[np.full(60, 62.7), np.linspace(96, 98.2, 50)], 1),
        (np.r_[np.linspace(0.2, 0.7, 100), 5000], 0),
        (np.linspace(2, 7, 100) * 1e-200, 0),
        (np.linspace(-0.3, 0.9, 100), 0.01),
    ],
)
def test_poor_cells_and_good_ones_both_get_many_colours(values, finest):
    scale = score_scale("", values, finest, 1)
    assert scale.low <= values.min() and values.max() <= scale.high * (1 + 1e-9)
    for half in np.array_split(np.unique(values), 2):
        assert len(set(scale.paint(half))) > 20
    heights = [scale.share_of(tick) for tick in scale.ticks]
    assert len(heights) >= 3 and np.diff(heights).min() > 0.1


@pytest.mark.parametrize("values", [[], [np.nan], [100.0, 100.0], [0.0], [np.inf, 3.0]])
@pytest.mark.parametrize("finest", [0, 1])
def test_a_scale_survives_having_nothing_to_tell_apart(values, finest):
    scale = score_scale("", np.array(values), finest, -1)
    assert scale.low < scale.high and scale.ticks
    assert len(scale.paint(np.array(values))) == len(values)


def test_grids_of_powers_are_labelled_by_their_powers():
    assert axis_labels("gamma", (2**-15, 1, 8)) == ["2⁻¹⁵", "2⁰", "2³"]
    assert axis_labels("C", (0.01, 1, 100)) == ["10⁻²", "10⁰", "10²"]
    assert axis_labels("C", (3e-5, 1, 3)) == ["3 × 10⁻⁵", "1", "3"]
    assert axis_labels("degree", (1, 2, 4)) == ["1", "2", "4"]
    assert cell_title(Cell(C=8, gamma=2**-15, degree=2)) == "C = 8 (2³), γ = 2⁻¹⁵, d = 2"
