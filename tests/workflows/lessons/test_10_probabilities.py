import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svm_desktop.views.evaluate.page import EvaluatePage
from svm_desktop.workspace.scores import ScoreDetails


def test_probabilities(lesson):
    lesson.start(10)
    count = lesson.panel.count
    assert count.text() == "1 of 5" and count.width() >= count.sizeHint().width()
    page, f = lesson.app.shell.feature(EvaluatePage), lesson.fit.rows.f
    ill = (lesson.app.project.table["class"] == "ill").to_numpy()
    assert f[ill].mean() > 0 and 2 <= (f[~ill] > 1).sum() <= 10
    lesson.click_row(f < -1)
    lesson.assert_nudged("healthy side")
    lesson.click_row(abs(f - 0.5) < 0.2)
    lesson.assert_nudged("inside the pale margin")
    lesson.click_row(f > 1.2)
    lesson.answer_wrongly_then_rightly("The patient lies outside")

    lesson.next_step()
    pane = page.calibration.content
    assert pane.sigmoid.isVisible() and not pane.reliability.isVisible()
    assert not page.tabs.tabBar().isVisible() and pane.sigmoid.axis_titles[1] == "P(ill)"
    svm = make_pipeline(StandardScaler(), SVC(C=1, gamma=0.125))
    held_out = cross_val_predict(svm, lesson.points, ill, method="decision_function")
    oracle = LogisticRegression().fit(held_out[:, None], ill).predict_proba([[1]])[0, 1]
    lesson.answer(0.5)
    assert "on the boundary" in lesson.verdict
    lesson.answer_wrongly_then_rightly(round(oracle, 2))

    lesson.next_step()
    lesson.click_row(abs(f) > 1.2)
    lesson.assert_nudged("sure of that one")
    lesson.click_row(abs(f) < 0.2)
    lesson.assert_done()

    lesson.next_step()
    assert pane.reliability.isVisible() and not pane.sigmoid.isVisible()
    assert pane.reliability.legend.entries[0][1] == "ill"
    bins = lesson.app.shell.feature(ScoreDetails).probabilities.value.reliability(1)
    assert np.average(abs(bins.stated - bins.observed), weights=bins.counts) < 0.08
    lesson.answer_wrongly_then_rightly(40)

    lesson.next_step()
    lesson.answer("about right")
    lesson.slide("γ slider", 128)
    lesson.assert_wrong()
    lesson.assert_done()
    own = lesson.fit.rows.f[:, None]
    oracle = LogisticRegression().fit(own, ill).predict_proba(own).max(axis=1).mean()
    assert lesson["naive_sureness"] == pytest.approx(oracle, abs=0.02)
    assert lesson["naive_sureness"] > lesson["held_out"] + 0.2
    assert lesson["sureness"] == pytest.approx(lesson["held_out"], abs=0.06)
    lesson.assert_finished()
