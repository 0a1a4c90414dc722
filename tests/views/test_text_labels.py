from itertools import combinations

import pytest
from PySide6.QtCore import QPointF, QSizeF

from svm_desktop.views.canvas.text_labels import free_place


@pytest.mark.parametrize(("upwards", "heights"), [(True, [50, 40, 30]), (False, [50, 60, 70])])
def test_labels_that_would_overlap_are_stacked(upwards, heights):
    taken, size = [], QSizeF(40, 10)
    wanted = [QPointF(0, 50), QPointF(20, 53), QPointF(10, 48), QPointF(90, 50)]
    places = [free_place(taken, centre, size, upwards) for centre in wanted]
    assert [place.y() for place in places] == [*heights, 50]
    assert [place.x() for place in places] == [centre.x() for centre in wanted]
    assert not any(one.intersects(other) for one, other in combinations(taken, 2))
