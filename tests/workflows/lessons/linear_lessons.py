"""What the tests of the four lessons on linear machines share."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from sklearn.svm import SVC


def signs(lesson):
    return np.where(lesson.app.project.table.iloc[:, 2] == "B", 1, -1)


def oracle(lesson, C=1e6):
    """LIBSVM on the points as they are now."""
    return SVC(kernel="linear", C=C, tol=1e-6).fit(lesson.points, signs(lesson))


def oracle_margin(lesson, C=1e6):
    return 2 / np.linalg.norm(oracle(lesson, C).coef_)


def click_chart(app, chart, position):
    pixel = QPointF(*chart.frame.to_pixels(np.asarray(position, dtype=float)))
    point = chart.mapFromScene(chart.frame.mapToScene(pixel))
    QTest.mouseMove(chart.viewport(), point)
    app.click(chart.viewport(), point)
    app.settle()


def answer_with_mistakes(lesson, mistakes, right):
    """`mistakes` maps a wrong number to some words of its own reason."""
    for wrong, words in mistakes.items():
        lesson.answer(wrong)
        lesson.assert_wrong()
        assert words in lesson.verdict
    lesson.answer_wrongly_then_rightly(right)


def assert_predicted_rightly(lesson):
    lesson.assert_done()
    assert lesson.verdict.startswith("✓")


def assert_predicted_wrongly(lesson):
    lesson.assert_wrong()
    lesson.assert_done()
