from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from sklearn.svm import SVC


def click_map(lesson, card, place):
    view = card.map
    pixel = QPointF(*view.frame.to_pixels(np.array(place, dtype=float)))
    point = view.mapFromScene(view.frame.mapToScene(pixel))
    QTest.mouseMove(view.viewport(), point)
    lesson.app.click(view.viewport(), point)
    lesson.app.settle()
    return np.array([lesson.tool.options()["place"]])


def marks(cards):
    return [card.mark.highlighted[0][1] for card in cards]


def against_the_rest(lesson, place):
    classes = lesson.fit.dataset.target
    machines = [SVC(kernel="linear", C=10).fit(lesson.points, classes == c) for c in range(3)]
    return np.array([machine.decision_function(place)[0] for machine in machines])


def test_many_classes(lesson):
    lesson.start(8)
    tool = lesson.tool
    cards = tool.machines.shown
    assert [card.title.text() for card in cards] == [f"{name} vs the rest" for name in "ABC"]
    click_map(lesson, cards[0], (-2.6, -1.5))
    lesson.assert_nudged("Only one machine")
    place = click_map(lesson, cards[2], (3.3, 3))
    lesson.assert_done()
    assert marks(cards) == ["no claim", "claims it for B", "claims it for C"]
    assert (against_the_rest(lesson, place) > 0).tolist() == [False, True, True]

    lesson.next_step()
    f = against_the_rest(lesson, click_map(lesson, tool.votes.card, (0.3, -0.1)))
    assert (f < 0).all() and lesson["tool.winner"] == "ABC"[f.argmax()]
    assert tool.votes.chart.numbers()["f"].to_numpy() == pytest.approx(f, abs=0.01)
    lesson.answer_wrongly_then_rightly("The one whose f is nearest")

    lesson.next_step()
    click_map(lesson, cards[1], (1.5, -2.2))
    assert marks(tool.machines.shown) == ["votes for B", "votes for A", "votes for B"]
    assert lesson["tool.winner"] == "B" and cards[0].map.rows.markers.faint.sum() == 25
    lesson.answer_wrongly_then_rightly(len(list(combinations("ABCDE", 2))))

    lesson.next_step()
    assert tool.votes.summary.headline.text() == "A wins with 2 votes"
    lesson.answer("No machine")
    click_map(lesson, tool.votes.card, (3, 3))
    lesson.assert_not_done()
    place = click_map(lesson, tool.votes.card, (0.3, 0.2))
    lesson.assert_done()
    lesson.assert_wrong()
    oracle = SVC(kernel="linear", C=10, decision_function_shape="ovo", tol=1e-8)
    ab, ac, bc = oracle.fit(lesson.points, lesson.fit.dataset.target).decision_function(place)[0]
    assert ab * bc > 0 > ab * ac, "the votes go round in a circle"
    sums, shown = np.array([ab + ac, bc - ab, -ac - bc]), tool.votes.chart.numbers()
    assert shown["votes"].tolist() == [1, 1, 1] and lesson["tool.winner"] == "ABC"[sums.argmax()]
    assert shown["sum of f"].to_numpy() == pytest.approx(sums, abs=1e-3)
    assert tool.votes.card.shares[0] > 0.05 and len(tool.votes.card.map.surface.machine_lines) == 3

    lesson.next_step()
    assert lesson["machines"] == 2 and lesson["tool.winner"] == "C"
    assert (against_the_rest(lesson, [[0, 0]]) < 0).all()
    lesson.answer("A")
    lesson.choose("Last class", "B")
    lesson.assert_not_done()
    lesson.choose("Last class", "A")
    lesson.assert_done()
    assert lesson.verdict.startswith("✓") and lesson.fit.model.predictions(np.zeros((1, 2))) == 0

    lesson.next_step()
    points, classes = lesson.points, lesson.fit.dataset.target
    lines = [
        SVC(kernel="linear").fit(points, classes == c).score(points, classes == c) for c in (0, 1)
    ]
    assert lines[0] == 1 and lines[1] < 0.7
    assert lesson["tool.ovo_accuracy"] > 0.95 and lesson["tool.thrifty_accuracy"] < 0.7
    lesson.answer("B against C")
    lesson.choose("Last class", "A")
    lesson.assert_nudged("still needed")
    lesson.choose("Last class", "B")
    lesson.assert_done()
    lesson.assert_wrong()
    lesson.assert_finished()
