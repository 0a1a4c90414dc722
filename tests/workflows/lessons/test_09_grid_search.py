import numpy as np
import pytest
from PySide6.QtCore import QPoint
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.data.splits import k_fold
from svm_desktop.views.tune import TuneController
from tests.analysis.search.examples import at


def test_grid_search(lesson):
    app = lesson.app
    lesson.start(9)
    lesson.slide("γ slider", 1)
    lesson.slide("C slider", 4)
    lesson.assert_done()

    lesson.next_step()
    page = app.shell.feature(TuneController).page
    assert not (page.controls.isVisible() or page.tabs.isVisible() or app.canvas.isVisible())
    lesson.press("Start the search")
    lesson.answer(110)
    assert "number of cells" in lesson.verdict
    lesson.answer_wrongly_then_rightly(550)
    result, dataset = page.selection.result, lesson.fit.dataset
    cs, gammas = result.grids[0].values()
    assert (len(cs), len(gammas), result.fold_scores.shape[1]) == (11, 10, 5)
    assert {*np.diff(np.log2(cs)), *np.diff(np.log2(gammas))} == {2}
    oracle = make_pipeline(StandardScaler(), SVC(**result.best_cell))
    scores = cross_val_score(oracle, lesson.points, dataset.target, cv=list(k_fold(dataset, 5, 0)))
    assert lesson["best_score"] == pytest.approx(scores.mean(), abs=0.007)

    def click(index):
        app.click(page.heatmap.viewport(), page.heatmap.point_of(index))
        app.settle()

    lesson.next_step()
    lesson.answer("lower left")
    for c in (cs[0], cs[-1]):
        click(result.cells.index[at(c, gammas[0])])
        lesson.assert_not_done()
        assert lesson["training"] < 0.87
    click(result.cells.index[at(cs[-1], gammas[-1])])
    lesson.assert_wrong()
    lesson.assert_done()
    assert lesson["held_out"] < lesson["best_score"] - 0.05

    lesson.next_step()
    coarse = np.array([[result.cells.index[at(c, gamma)] for c in cs] for gamma in gammas])
    ridge = result.scores[coarse].argmax(axis=0)
    assert np.polyfit(range(len(cs)), ridge, 1)[0] < -0.2
    assert (result.scores[coarse].max(axis=0) >= 0.88).all()
    assert result.near_best.sum() >= 10
    click(coarse[0, 0])
    lesson.assert_nudged("off the ridge")
    click(coarse[ridge[1], 1])
    lesson.answer_wrongly_then_rightly("a smaller")

    lesson.next_step()
    best = page.heatmap.point_of(result.best)
    app.drag(page.heatmap.viewport(), [best + QPoint(step, step) for step in (-20, 10, 50, 90)])
    lesson.answer_wrongly_then_rightly(0.0125 * lesson["rows"])
    assert lesson["cells"] > len(result.cells)

    lesson.next_step()
    lesson.answer("a little lower")
    click(coarse[ridge[1], 1])
    lesson.press("Apply")
    lesson.assert_nudged("another cell")
    click(page.selection.result.best)
    lesson.press("Apply")
    lesson.assert_done()
    assert lesson["best_score"] - 0.06 < lesson["nested"] < lesson["best_score"]
    lesson.assert_finished()
    lesson.press("Restart step")
    lesson.assert_step_ready()
    assert lesson["cells"] == len(result.cells), "a step that reads the map searches by itself"
    lesson.press("Leave")
    app.page("Tune")
    assert page.controls.isVisible() and page.tabs.isVisible()
