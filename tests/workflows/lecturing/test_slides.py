"""Animations, and models side by side."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtWidgets import QApplication

from svm_desktop.project.starters import generated_project
from svm_desktop.views.exporting.figure_export import FigureDialog
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.lecturing import animation_export
from svm_desktop.views.lecturing.animation_dialog import AnimationDialog
from svm_desktop.views.lecturing.side_by_side import ModelChooser
from tests.views.exporting.viewers import pixels_of, share_that_differs
from tests.workflows.actions import change_settings, export, open_project, will_fill_dialog

SMALL = "600 × 400 pixels"


@pytest.fixture
def recorded(monkeypatch):
    """The heading, the plot's axes and any model of each frame, as it is recorded."""
    frames, capture = [], animation_export.capture

    def spy(plot, setup, appearance, titles):
        scene = plot.renderer.rendering.scene if hasattr(plot, "renderer") else None
        frames.append((titles["heading"], plot.frame.ranges, scene and scene.fit.model))
        return capture(plot, setup, appearance, titles)

    monkeypatch.setattr(animation_export, "capture", spy)
    return frames


def animate(app, path, numbers, **choices):
    will_fill_dialog(app, AnimationDialog, "Export…", numbers, Size=SMALL, **choices)
    with Image.open(export(app, "Animation", path)) as gif:
        assert gif.info["loop"] == 0
        each = [
            (np.array(f.convert("RGB"), int), f.info["duration"])
            for f in ImageSequence.Iterator(gif)
        ]
    return np.array([frame for frame, _ in each]), [length for _, length in each]


def texts_of(path):
    return " ".join(each.text for each in ElementTree.parse(path).findall(".//{*}text"))


def test_a_sweep_shows_each_value_on_fixed_axes_and_changes_nothing(app, tmp_path, recorded):
    app.shell.appearance.set_colour_scheme("dark")
    project, view, fit = app.project, app.workspace.view, app.trainer.current
    numbers = {"From": "0.1", "To": "100", "Frames": "4", "Seconds": "2"}
    frames, lengths = animate(app, tmp_path / "γ.gif", numbers, Show="A sweep of γ")
    headings, ranges, models = zip(*recorded, strict=True)
    assert headings == ("γ = 0.1", "γ = 1", "γ = 10", "γ = 100")
    assert [model.expansions.kernel.gamma for model in models] == [0.1, 1, 10, 100]
    assert set(ranges) == {view.ranges}
    assert frames.shape == (4, 400, 600, 3) and lengths == [1500, 500, 500, 1500]
    assert (frames[:, 0, 0] == 255).all(), "slides are light in either theme"
    assert (frames[:, -35:] == frames[0, -35:]).all(), "the axis stands still"
    for part in (frames[:, :25], frames[:, 100:300]):
        assert np.diff(part, axis=0).any(axis=(1, 2, 3)).all()
    assert (tmp_path / "γ.gif").stat().st_size < 150_000
    assert (app.project, app.workspace.view, app.trainer.current) == (project, view, fit)

    def ask_too_much(dialog):
        app.type_into(dialog.fields["Frames"], "1e9")
        refusals.append((dialog.note.text(), dialog.go.isEnabled()))
        dialog.reject()

    refusals = []
    app.when_dialog(AnimationDialog, ask_too_much)
    app.menu("File", "Export", "Animation")
    assert refusals == [("An animation of this size can have from 2 to 277 frames.", False)]

    will_fill_dialog(app, AnimationDialog, "Export…", {"Frames": "250"})
    app.will_pick_file(tmp_path / "long.gif")
    app.menu("File", "Export", "Animation")
    app.click(app.wait_for_job("Exporting"))
    app.settle()
    assert "cancelled" in app.shell.notices.status.message.text()
    assert not (tmp_path / "long.gif").exists()
    assert not any(w.isVisible() for w in QApplication.topLevelWidgets() if w is not app.window)


def test_playback_and_the_lift_run_from_their_start_to_the_model(app, tmp_path, recorded):
    square = {"kernel": "poly", "degree": 2, "gamma": 1.0, "coef0": 0.0}
    open_project(app, generated_project("circles", size=40), **square)
    frames, _ = animate(app, tmp_path / "smo.gif", {"Frames": "4"}, Show="Playback of training")
    first, last = (recorded[at][2].expansions.machines[0] for at in (0, -1))
    assert len(frames) == 4 and recorded[0][0] == f"Training: step 0 of {last.steps}"
    assert not len(first.support)
    assert last.dual == pytest.approx(app.trainer.current.model.expansions.machines[0].dual, 1e-3)

    app.learn("Feature space")
    app.settle()
    tool = app.shell.feature(Explorer).tool
    options = tool.options()
    frames, _ = animate(app, tmp_path / "lift.gif", {"Frames": "3"})
    assert [each[0].split(": ")[1] for each in recorded[4:]] == ["0 %", "50 %", "100 %"]
    assert np.diff(frames[:, 100:], axis=0).any(axis=(1, 2, 3)).all() and tool.options() == options


def test_kept_models_and_a_tools_maps_become_one_figure(app, tmp_path):
    app.menu("File", "Export", "Models side by side")
    assert "only one model" in app.shell.notices.banner.notice.text
    for gamma in (0.1, 1, 10, 100):
        app.workspace.edit_settings("Change γ", gamma=gamma)
        app.menu("Model", "Keep this model")
    change_settings(app, kernel="linear")
    project = app.project
    will_fill_dialog(app, ModelChooser, "Export…")
    will_fill_dialog(app, FigureDialog, "Export…", Format="SVG, for editing")
    text = texts_of(export(app, "Models side by side", tmp_path / "kept.svg"))
    assert "γ = 100" in text and "Linear" in text and "γ = 0.1" not in text
    assert text.count("boundary") == 4 and app.project is project

    app.sample("Blobs")
    app.learn("Many classes")
    app.settle()
    will_fill_dialog(app, FigureDialog, "Export…", Format="PDF, for print")
    assert export(app, "Models side by side", tmp_path / "classes.pdf").read_bytes()[:4] == b"%PDF"

    app.learn("Compare")
    app.settle()
    before = pixels_of(app.window.centre.grab().toImage())
    will_fill_dialog(app, FigureDialog, "Export…", Format="SVG, for editing")
    text = texts_of(export(app, "Models side by side", tmp_path / "compare.svg"))
    assert "Logistic regression" in text and text.count("held out") == 3
    assert share_that_differs(pixels_of(app.window.centre.grab().toImage()), before) == 0
