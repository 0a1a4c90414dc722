import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QColor

from svm_desktop.project import edits
from svm_desktop.results.captions import caption
from svm_desktop.views.canvas import row_layer
from svm_desktop.views.canvas.mouse_tools import editing_blocker
from svm_desktop.views.canvas.row_colours import category_fill
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.exporting.capture import capture
from svm_desktop.views.exporting.drawing import DrawMarkers, DrawText
from svm_desktop.views.exporting.figure_formats import PageSetup
from tests.workflows.actions import canvas_image, change_settings


def choose(app, **titles):
    for name, title in titles.items():
        app.choose(getattr(app.shell.pages.view_bar, name), title)
        app.settle()


def figure_parts(app, kind):
    drawing = capture(app.canvas, PageSetup(180, 120, text=8, dpi=100), app.shell.appearance)
    return [part for group in drawing.groups for part in group.commands if isinstance(part, kind)]


def open_batches(app, tmp_path):
    """The batch shifts the rows along a direction that the first two components miss."""
    random = np.random.default_rng(1)
    batch, ill = np.arange(90) % 3, np.arange(90) % 2
    table = pd.DataFrame(random.normal(size=(90, 3)) * [9, 5, 0.1], columns=["u", "v", "w"])
    table = table.assign(w=table["w"] + batch, batch=np.array(["<a>", "b & c", "d"])[batch])
    table.assign(kind=np.where(ill, "ill", "well")).to_csv(tmp_path / "runs.csv", index=False)
    app.open(tmp_path / "runs.csv")
    app.workspace.edit("Leave out", lambda project: edits.set_features(project, ["u", "v", "w"]))
    change_settings(app, scaling="none")
    app.workspace.set_view(layers=frozenset({"legend"}))
    return batch


def test_two_columns_and_two_classes_get_no_more_controls(app):
    bar = app.shell.pages.view_bar
    choose(app, kind="Principal plane")
    assert not any(box.isVisible() for box in (bar.across, bar.up, bar.colour, bar.machine))


@pytest.mark.parametrize("dense", [False, True])
def test_a_left_out_column_colours_a_later_component(app, tmp_path, monkeypatch, dense):
    if dense:
        monkeypatch.setattr(row_layer, "MOST_MARKERS", 10)
        monkeypatch.setattr(row_layer, "_MOST_ISOLATED", -1)
    batch = open_batches(app, tmp_path)
    choose(app, kind="Principal plane", up="PC 3", colour="batch", map="No map")
    positions, image = app.canvas.rows.markers.positions, canvas_image(app)
    assert abs(np.corrcoef(positions[:, 1], batch)[0, 1]) > 0.95
    hues = np.array([QColor(category_fill(level)).hueF() for level in range(3)])
    seen = np.array([image.pixelColor(app.canvas.point_of(at)).hueF() for at in positions])
    assert (np.abs(seen - hues[batch]) < 0.03).mean() > (0.4 if dense else 0.9)
    assert not np.isin(np.round(seen, 2), np.round(class_colour(1).hueF(), 2)).any()


def test_a_figure_keeps_the_colours_the_shapes_and_their_legend(app, tmp_path):
    open_batches(app, tmp_path)
    choose(app, colour="batch")
    assert {"ill", "batch:", "<a>", "b & c"} <= {part.text for part in figure_parts(app, DrawText)}
    rows = max(figure_parts(app, DrawMarkers), key=lambda part: len(part.choices))
    looks = {(shape.brush.color().name(), shape.path.elementCount()) for (shape,) in rows.shapes}
    assert len(looks) == 6 and {fill for fill, _ in looks} == set(map(category_fill, range(3)))
    assert "“batch”" in caption(app.canvas.shown)
    choose(app, colour="u")
    scale, column = app.canvas.row_colour_bar.scale_shown, app.project.table["u"]
    assert (scale.title, scale.low, scale.high) == ("u", column.min(), column.max())


def test_a_category_axis_is_named_and_coloured_as_the_model_predicts(app):
    app.sample("Penguins")
    choose(app, kind="Feature plane", across="island", up="bill_length_mm")
    assert app.canvas.frame.ranges[:2] == (-0.5, 2.5) and "numeric" in editing_blocker(app.canvas)
    islands = ["Biscoe", "Dream", "Torgersen"]
    assert {*islands} <= {part.text for part in figure_parts(app, DrawText)}
    table, model, image = app.project.table, app.trainer.current.model, canvas_image(app)
    blank = table.iloc[:1].map(lambda _: None)
    hues = np.array([class_colour(at).hueF() for at in range(3)])
    for place, island in enumerate(islands):
        for length in (35, 47.5, 56):
            colour = image.pixelColor(app.canvas.point_of((place + 0.45, length)))
            (predicted,) = model.predict(blank.assign(island=island, bill_length_mm=length))
            assert app.project.palette[np.abs(hues - colour.hueF()).argmin()] == predicted
    app.shell.pointer.readout.point_at(app.canvas.frame.to_pixels(np.array([1.45, 58])))
    assert app.shell.pointer.readout.text.startswith("(Dream, 58) · predicted Chinstrap")


def test_the_readout_and_the_note_follow_the_steps(app):
    app.sample("Iris")
    view = app.workspace.view
    change_settings(app, steps=("log", "select:k=1"))
    assert "does not use" in app.shell.pages.view_bar.note.text()
    change_settings(app, steps=("normalise",))
    app.shell.pointer.readout.point_at(app.canvas.frame.to_pixels(np.array([6.5, 0.3])))
    row = app.project.table.iloc[:1].map(lambda _: None).assign(**{view.x: 6.5, view.y: 0.3})
    assert (
        f"predicted {app.trainer.current.model.predict(row)[0]}" in app.shell.pointer.readout.text
    )
