import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression


def test_other_classifiers(lesson):
    lesson.start(11)
    tool = lesson.tool
    assert not (tool.folds.isVisible() or tool.note.isVisible() or tool.keep.isVisible())
    lesson.answer("this flexible")
    lesson.press("Logistic regression")
    lesson.assert_wrong()
    lesson.assert_done()
    assert lesson["tool.logistic_accuracy"] > lesson["held_out"] + 0.03

    lesson.next_step()
    lesson.choose("Kernel", "Linear")
    lesson.answer_wrongly_then_rightly("neither")
    fit = lesson.fit
    by_three_numbers = fit.x @ [lesson["w1"], lesson["w2"]] + lesson["b"]
    assert by_three_numbers == pytest.approx(fit.rows.f, abs=1e-6)
    baseline = LogisticRegression().fit(fit.x, fit.dataset.target).predict(fit.x)
    assert (baseline == fit.rows.predicted).mean() > 0.95
    assert lesson["tool.logistic_accuracy"] == pytest.approx(lesson["held_out"], abs=0.02)

    lesson.next_step()
    assert lesson["held_out"] < 0.72 and tool.cards["current"].map.surface.boundary
    lesson.press("Gaussian per class")
    lesson.answer_wrongly_then_rightly("where the two")
    card = tool.cards["generative"]
    _, tall, _, wide = (outline.points for outline in card.outline_layer.outlines)
    assert np.ptp(tall, axis=0) == pytest.approx([4 * 0.35, 4 * 2], rel=0.2)
    assert np.ptp(wide, axis=0) == pytest.approx([4 * 2, 4 * 0.35], rel=0.2)
    crossing = tall[np.linalg.norm(tall[:, None] - wide, axis=2).min(axis=1).argmin()]
    boundary = np.concatenate(card.map.surface.boundary)
    assert np.linalg.norm(boundary - crossing, axis=1).min() < 0.2
    assert lesson["tool.generative_accuracy"] > 0.85

    lesson.next_step()
    lesson.answer_wrongly_then_rightly("with few")
    lead = lesson["tool.generative_accuracy"] - lesson["held_out"]
    assert abs(lead) < 0.04 and lesson["tool.generative_few"] > lesson["tool.current_few"] + 0.05

    lesson.next_step()
    cuts = np.array([cut.points for cut in tool.cards["forest"].outline_layer.outlines])
    assert len(cuts) > 10 and (np.ptp(cuts, axis=1).min(axis=1) < 1e-9).all()
    one_tree = lesson["tool.forest_accuracy"]
    assert lesson["tool.forest_training"] > one_tree + 0.05
    lesson.answer_wrongly_then_rightly("Each question")

    lesson.next_step()
    lesson.answer("better")
    lesson.choose("Trees", "100 trees")
    lesson.assert_done()
    assert lesson["tool.forest_accuracy"] > one_tree + 0.02
    assert tool.cards["forest"].time.isVisible() and lesson["tool.forest_time"] in lesson.words

    lesson.next_step()
    lesson.slide("γ slider", 4)
    lesson.assert_done()
    assert max(lesson["tool.logistic_accuracy"], lesson["tool.generative_accuracy"]) < 0.75
    assert lesson["tool.forest_accuracy"] < 0.97
    lesson.assert_finished()
