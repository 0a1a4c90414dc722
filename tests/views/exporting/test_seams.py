import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from svm_desktop.views.exporting import capture as capturing
from svm_desktop.views.exporting.figure_formats import FORMATS, PageSetup, write_figure
from svm_desktop.views.theme import Appearance
from tests.views.exporting.viewers import viewed

PAPER = PageSetup(127, 101.6, dpi=139)


class Cells(QWidget):
    """Cells without any red, so that red in the picture is paper that shows through."""

    def __init__(self, gaps=()):
        super().__init__()
        self.gaps = gaps

    def paintEvent(self, event):
        width, height = self.width() / 7, self.height() / 5
        with QPainter(self) as painter:
            for row, column in np.ndindex(5, 7):
                if (row, column) not in self.gaps:
                    box = QRectF(column * width, (4 - row) * height, width, height)
                    painter.fillRect(box, QColor(0, 40 * row, 30 * column))


@pytest.fixture
def red_of(qtbot, tmp_path):
    def exported(cells, form):
        qtbot.addWidget(cells)
        cells.show()
        drawing = capturing.capture(cells, PAPER, Appearance("light"))
        path = write_figure(drawing, PAPER, form, tmp_path / f"a.{form}").paths[0]
        return viewed(path, 695, 556)[3:-3, 3:-3, 0]

    return exported


@pytest.mark.parametrize("form", FORMATS)
def test_no_paper_shows_between_cells(red_of, form):
    assert red_of(Cells(), form).max() <= 1


def test_it_would_if_the_cells_only_touched(red_of, monkeypatch):
    monkeypatch.setattr(capturing, "without_seams", lambda group: group)
    assert red_of(Cells(), "svg").max() > 30


def test_a_missing_cell_stays_empty(red_of):
    white = red_of(Cells(gaps=[(2, 3)]), "svg") > 127
    assert white.sum() == pytest.approx(695 * 556 / 35, rel=0.03)
