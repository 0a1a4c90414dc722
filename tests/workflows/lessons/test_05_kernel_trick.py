import math

import numpy as np
import pytest
from sklearn.svm import SVC


def test_the_kernel_trick(lesson):
    app = lesson.app
    lesson.start(5)
    points, ring = lesson.points, lesson.fit.dataset.target == 1
    (x, y), height = points.T, (points**2).sum(axis=1)
    assert SVC(kernel="linear", C=100).fit(points, ring).score(points, ring) < 0.8
    assert height[~ring].max() < 2 and height[ring].min() > 6
    lesson.answer_wrongly_then_rightly("x₁² + x₂²")

    lesson.next_step()
    layer = lesson.tool.layer
    flat = layer.row_pixels(layer.lifted)
    flat -= flat.mean(axis=0)
    assert flat / flat.std() == pytest.approx(
        (points - points.mean(axis=0)) * [1, -1] / (points - points.mean(axis=0)).std()
    ), "before the lift, the picture is the canvas's"
    lesson.answer("The points in the middle")
    lesson.press("Lift")
    lesson.assert_done()
    lesson.assert_wrong()
    down = layer.row_pixels(layer.lifted)[:, 1]
    assert down[ring].max() < down[~ring].min()

    lesson.next_step()
    lifted = np.column_stack([x * x, y * y, np.sqrt(2) * x * y])
    plane = SVC(kernel="linear", C=10, tol=1e-8).fit(lifted, ring)
    w = [lesson[f"tool.w{part}"] for part in (1, 2, 3)]
    assert w == pytest.approx(plane.coef_[0], abs=1e-4)
    lesson.press("Edge on")
    lesson.assert_done()
    assert lesson["errors"] == 0 and lesson["support_vectors"] <= 5

    lesson.next_step()
    lesson.answer("A closed loop")
    lesson.slide("Rise", 40)
    lesson.assert_not_done()
    lesson.slide("Rise", 0)
    lesson.assert_done()
    (loop,) = layer.lifted.cut.curve(0, layer.lifted.reach)
    assert loop[0] == pytest.approx(loop[-1]) and lesson.verdict.startswith("✓")

    lesson.next_step()
    cards = lesson.tool.dot_product
    app.click_canvas((2, -0.5))
    app.settle()
    assert cards.explicit.headline.text() == "φ(u)·φ(v) = 25" and not cards.kernel.isVisible()
    lesson.answer(5)
    lesson.assert_wrong()
    assert "Now square it" in lesson.verdict
    lesson.answer(25)
    lesson.assert_done()

    lesson.next_step()
    app.click_canvas((2, -0.5))
    lesson.assert_not_done()
    app.click_canvas((-1.8, 1.3))
    lesson.assert_done()
    u, v = lesson.tool.fields.points
    assert lesson["tool.explicit"] == pytest.approx((u @ v) ** 2) == lesson["tool.kernel"] != 25

    lesson.next_step()
    lesson.slide("Degree d", 3)
    assert not lesson.panel.card.task_done
    lesson.slide("Degree d", 4)
    assert lesson["tool.explicit_features"] == math.comb(104, 4)
    lesson.answer_wrongly_then_rightly("A hundred")

    lesson.next_step()
    signs = 2 * lesson.fit.dataset.target - 1
    assert lesson["training"] < 0.8
    assert len(set(np.sign(lesson.points.prod(axis=1)) * signs)) == 1
    lesson.choose("Kernel", "Polynomial")
    lesson.answer_wrongly_then_rightly("x₁x₂")
    lesson.assert_finished()
