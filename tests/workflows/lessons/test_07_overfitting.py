import numpy as np
import pytest
from sklearn.model_selection import validation_curve
from sklearn.svm import SVC

from svm_desktop.data.splits import k_fold


def folds_of(lesson):
    return list(k_fold(lesson.fit.dataset, 5, lesson.app.project.settings.seed))


def test_overfitting(lesson):
    app = lesson.app
    lesson.start(7)
    points, classes = lesson.points, lesson.fit.dataset.target
    sea = np.random.default_rng(0).uniform(0, 100, (2000, 2))
    assert lesson["training"] == 1 and (lesson.fit.model.predictions(sea) == 0).mean() > 0.8
    lesson.answer("B, like")
    for elsewhere in ((5, 95), (97, 3), (20, 20), points[40]):
        app.click_canvas(elsewhere)
        lesson.assert_nudged("between")
    among_b = sea[np.abs(sea - [73, 32]).max(axis=1) < 10]
    gaps = np.linalg.norm(among_b[:, None] - points, axis=2).min(axis=1)
    app.click_canvas(among_b[gaps.argmax()])
    lesson.assert_done()
    lesson.assert_wrong()
    assert abs(lesson["tool.largest_term"]) < abs(lesson["tool.b"]) / 100
    terms = lesson.tool.panel.terms.terms
    cells = [terms.index(r, c).data() for r in range(terms.rowCount()) for c in range(4)]
    assert terms.rowCount() == 5 < lesson["tool.terms"] and "e-" not in " ".join(cells)

    lesson.next_step()
    view, (train, test) = lesson.tool.map, folds_of(lesson)[0]
    assert view.held_out.points is None and "right" not in view.card.subtitle.text()
    assert np.isnan(view.card.map.rows.markers.positions[test]).all()
    lesson.press("Show the held-out points")
    score = SVC(gamma=1).fit(points[train], classes[train]).score(points[test], classes[test])
    assert 1 / 3 <= score < 0.45
    lesson.answer_wrongly_then_rightly(round(100 * score))

    lesson.next_step()
    points, classes, folds = lesson.points, lesson.fit.dataset.target, folds_of(lesson)
    maps = set()
    for at, (train, test) in enumerate(folds):
        assert not lesson.panel.card.task_done
        if at:
            lesson.press("Next turn")
        oracle, surface = SVC(gamma=2, C=10), view.card.map.surface
        oracle.fit(points[train], classes[train])
        assert np.abs(oracle.decision_function(np.vstack(surface.boundary))).max() < 0.02
        positions, _, right = view.held_out.points
        assert positions == pytest.approx(points[test]) and len(test) == 24
        assert right.tolist() == (oracle.predict(points[test]) == classes[test]).tolist()
        maps.add(surface.classes.tobytes())
    assert len(maps) == 5
    lesson.answer_wrongly_then_rightly(4)
    assert lesson["tool.held_out"] == pytest.approx(lesson["held_out"])

    lesson.next_step()
    lesson.answer("climb with it")
    lesson.slide("γ slider", 4)
    lesson.assert_not_done()
    lesson.slide("γ slider", 1024)
    lesson.assert_done()
    lesson.assert_wrong()
    gammas, training, held_out = lesson.tool.gamma_chart.numbers().to_numpy().T
    searched = {"param_name": "gamma", "param_range": gammas, "cv": folds}
    expected = validation_curve(SVC(C=10), points, classes, **searched)[1].mean(axis=1)
    assert held_out / 100 == pytest.approx(expected, abs=0.009)
    assert training[-1] == 100 and training[0] < 90
    assert held_out.max() > max(held_out[0] + 5, held_out[-1] + 20)

    lesson.next_step()
    for poor in (1024, 0.01):
        lesson.slide("γ slider", poor)
        lesson.assert_nudged("Another γ")
    lesson.slide("γ slider", gammas[expected.argmax()])
    lesson.answer_wrongly_then_rightly("underfitting")

    lesson.next_step()
    assert lesson["held_out"] < 0.6 and gammas[expected >= expected.max() - 0.02].min() <= 1
    lesson.choose("Scaling", "Standard")
    lesson.answer_wrongly_then_rightly("1/400")
    assert lesson.points.std(axis=0) == pytest.approx([20, 20], abs=2.5)
    unscaled = SVC(gamma=1 / 400).fit(lesson.points, lesson.fit.dataset.target)
    places = lesson.fit.model.predict(sea)
    assert (np.array(list("ABC"))[unscaled.predict(sea)] == places).mean() > 0.95
    lesson.assert_finished()
