"""What the pixels say of heaped rows must be what the table says."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QImage

from svm_desktop.data.roles import ColumnRoles
from svm_desktop.project import edits
from svm_desktop.project.state import new_project
from svm_desktop.results.captions import caption
from svm_desktop.views.canvas.row_layer import JITTER_NOTE, MOST_MARKERS
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.exporting.capture import capture
from svm_desktop.views.exporting.drawing import DrawText
from svm_desktop.views.exporting.figure_formats import PageSetup, painted
from tests.workflows.actions import canvas_image, open_project, open_tool, press, unlock

_SHARES = {1: 0.75, 2: 0.5, 3: 0.25}


def passengers(size, seed=0, blur=0.0):
    """Three decks of two cabins, sorted by outcome. Few on the crowded third deck were saved."""
    random = np.random.default_rng(seed)
    deck = np.repeat([1, 2, 3, 3], size // 4)
    saved = np.arange(len(deck)) % 4 < 4 * pd.Series(deck).map(_SHARES)
    table = pd.DataFrame({"deck": deck, "cabin": np.arange(len(deck)) // 4 % 2})
    if blur:
        table += random.normal(0, blur, table.shape)
    table["fate"] = np.where(saved, "saved", "lost")
    table = table.sample(frac=1, random_state=seed).sort_values("fate", kind="stable")
    return new_project(table, ColumnRoles("fate", ("deck", "cabin")), "passengers")


def channels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].astype(float)


def saved_share(image):
    """Of the pixels in either class's own colour, and how many those are."""
    pixels = channels(image)
    lost, saved = (
        (np.abs(pixels - class_colour(index).getRgb()[:3]).max(axis=1) < 25).sum()
        for index in (0, 1)
    )
    return saved / (lost + saved), lost + saved


def around(app, image, deck, reach=45):
    top, bottom = (app.canvas.point_of((deck, cabin)) for cabin in (1, 0))
    return image.copy(QRect(top - QPoint(reach, reach), bottom + QPoint(reach, reach)))


def figure(app, plot):
    drawing = capture(plot, PageSetup(), app.shell.appearance)
    commands = [command for group in drawing.groups for command in group.commands]
    words = " ".join(command.text for command in commands if isinstance(command, DrawText))
    return painted(drawing, (drawing.size * 2).toSize()), words


@pytest.mark.parametrize(
    ("size", "seed", "blur"), [(120, 0, 0), (800, 1, 0), (4000, 2, 0), (2000, 3, 0.03)]
)
def test_each_heap_shows_its_classes_in_proportion(app, size, seed, blur):
    open_project(app, passengers(size, seed, blur), kernel="linear")
    image = canvas_image(app)
    for deck, share in _SHARES.items():
        seen, area = saved_share(around(app, image, deck))
        assert seen == pytest.approx(share, abs=0.13)
        assert area > 400  # One marker has about 40 pixels.
    image, words = figure(app, app.canvas)
    third = image.copy(image.rect().adjusted(image.width() * 3 // 4, 0, 0, 0))
    assert saved_share(third)[0] == pytest.approx(0.25, abs=0.13)
    assert (JITTER_NOTE in words) == (JITTER_NOTE in caption(app.canvas.shown)) == (not blur)


def test_the_density_picture_spreads_heaps_and_mixes_their_colours(app):
    open_project(app, passengers(2 * MOST_MARKERS), kernel="linear", C=1e-3)
    app.workspace.set_view(map="none", layers=frozenset())
    app.settle()
    image = canvas_image(app)
    tones = [class_colour(index).getRgb()[:3] for index in (0, 1)]
    for deck, share in _SHARES.items():
        middle = app.canvas.point_of((deck, 1))
        ink = 255 - channels(image.copy(QRect(middle - QPoint(12, 9), middle + QPoint(12, 9))))
        assert (ink.max(axis=1) > 40).all()
        amounts = np.linalg.lstsq(255.0 - np.transpose(tones), ink.mean(axis=0))[0]
        assert amounts[1] / amounts.sum() == pytest.approx(share, abs=0.05)


def test_small_maps_and_new_rows_are_spread_and_mixed_too(app, tmp_path):
    project = passengers(800)
    open_project(app, project)
    tool = open_tool(app, "Compare")
    image, words = figure(app, tool.maps.shown[0].map)
    third = image.copy(image.rect().adjusted(image.width() * 3 // 4, 0, 0, 0))
    assert saved_share(third)[0] == pytest.approx(0.25, abs=0.13)
    assert JITTER_NOTE in words
    project.table[["deck", "cabin"]].to_csv(tmp_path / "new.csv", index=False)
    app.page("Predict")
    app.will_pick_file(tmp_path / "new.csv")
    press(app, "Open a file…")
    assert saved_share(around(app, canvas_image(app), 3, reach=30))[1] > 400


def test_spread_rows_are_picked_where_they_are_drawn_and_keep_their_values(app):
    open_project(app, passengers(48))
    before, canvas = app.project.table, app.canvas
    heap = np.flatnonzero((before["deck"] == 3) & (before["cabin"] == 0))
    drawn = canvas.frame.to_positions(canvas.rows.pixels[heap])
    for row, position in zip(heap, drawn, strict=True):
        app.click_canvas(position)
        assert app.workspace.selection.tolist() == [row]
    press(app, "Lasso")
    app.drag_canvas((2.7, -0.068), (3.13, -0.068), (3.13, 0.3), (2.7, 0.3))
    assert app.workspace.selection.tolist() == heap.tolist()
    assert app.project.table is before
    unlock(app)
    press(app, "Select")
    app.drag_canvas(drawn[3], drawn[3] + [-1, 0])
    expected = before.copy()
    expected.loc[heap, "deck"] = 2
    assert app.project.table.equals(expected)


def test_the_spread_is_not_written_into_fractions_either(app):
    project = passengers(48)
    table = project.table.assign(deck=project.table["deck"] + 0.5)
    open_project(app, new_project(table, project.roles, "halves"))
    unlock(app)
    canvas = app.canvas
    offsets = canvas.rows.pixels - canvas.frame.to_pixels(canvas.rows.markers.positions)
    row = int(np.abs(offsets[:, 0]).argmax())
    assert abs(offsets[row, 0]) > 8
    start = canvas.frame.to_positions(canvas.rows.pixels[row])
    app.drag_canvas(start, start + np.array([-0.1, 0]))
    assert app.project.table["deck"][row] == pytest.approx(table["deck"][row] - 0.1, abs=0.008)


def test_a_row_is_spread_while_it_lies_on_another(app):
    def apart():
        return np.hypot(*np.subtract(*app.canvas.rows.pixels[:2]))

    x, y = app.project.table.loc[0, ["x", "y"]]
    for step in (0, 1e-6):
        cells = {"x": x + step, "y": y}
        app.workspace.edit("Move", partial(edits.set_cells, ids=np.array([1]), values=cells))
        assert (apart() > 5) == (app.canvas.rows.jitter is not None) == (step == 0)
