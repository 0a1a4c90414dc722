"""What can be animated, and how each is put on a plot off the screen, frame by frame."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from svm_desktop.analysis.teaching.playback import MOST_ROWS
from svm_desktop.contracts.progress import Progress
from svm_desktop.project.view import ViewSettings
from svm_desktop.results import animations
from svm_desktop.results.animations import ModelFrame
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import machine_labels, shown_machine
from svm_desktop.views.exporting.figure_formats import PageSetup
from svm_desktop.views.exporting.off_screen import off_screen, off_screen_canvas
from svm_desktop.views.learn.explorer import Explorer
from svm_desktop.views.learn.highlight import HighlightLayer
from svm_desktop.views.learn.lift.space import FeatureSpaceView
from svm_desktop.views.learn.lift.tool import LiftTool
from svm_desktop.views.plots import Plot
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.theme import PaperAppearance

PLAYBACK, LIFT = "playback", "lift"
SWEEPS = {"C": "A sweep of C", "gamma": "A sweep of γ"}


@dataclass(frozen=True)
class Animation:
    """`frames` runs in a job, and yields each heading with what `show` then puts on the `plot`.

    A frame is recorded once `is_ready` says so.
    """

    frames: Callable[[Progress], Iterator[tuple[str, Any]]]
    plot: Plot
    show: Callable[[Any], None]
    is_ready: Callable[[], bool] = lambda: True


def offered(shell: Shell, fit: Fit) -> dict[str, str]:
    """The titles of those that apply, by name. The open tool's own comes first."""
    settings, tool = fit.project.settings, shell.feature(Explorer).tool
    titles = {name: title for name, title in SWEEPS.items() if name in settings.numbers_in_use}
    if settings.has_classes and len(fit.model.training_rows) <= MOST_ROWS:
        titles[PLAYBACK] = "Playback of training"
    if isinstance(tool, LiftTool) and tool.active and tool.layer.lifted is not None:
        titles[LIFT] = "The lift into feature space"
    return dict(sorted(titles.items(), key=lambda each: tool is None or each[0] != tool.name))


def sweep(
    shell: Shell, fit: Fit, name: str, values: list[float], setup: PageSetup, lifetime: ExitStack
) -> Animation:
    frames = partial(animations.sweep, fit, name, values)
    return _on_a_canvas(frames, fit, _view(shell), setup, lifetime)


def playback(
    shell: Shell, fit: Fit, count: int, setup: PageSetup, lifetime: ExitStack
) -> Animation:
    view = _view(shell)
    machine = shown_machine(fit.model, replace(view, kind="margin")) or 0
    # Early on half the points are wrong, and their crosses would hide the chosen pair.
    view = replace(
        view, machine=machine_labels(fit.model)[machine], layers=view.layers - {"errors"}
    )
    frames = partial(animations.playback, fit, machine, count)
    return _on_a_canvas(frames, fit, view, setup, lifetime)


def lift(shell: Shell, count: int, setup: PageSetup, lifetime: ExitStack) -> Animation:
    """From flat to the view that the tool shows."""
    tool, plot = shell.feature(Explorer).tool, FeatureSpaceView(PaperAppearance())
    assert isinstance(tool, LiftTool) and tool.layer.lifted is not None
    own, layer = tool.layer, plot.layer
    layer.lifted, layer.camera = own.lifted, own.camera
    layer.planes, layer.by_height = own.planes, own.by_height
    layer.selected = np.zeros_like(own.selected)
    plot.legend.show_entries(tool.view.legend.entries)
    lifetime.enter_context(off_screen(plot, setup))

    def frames(progress: Progress) -> Iterator[tuple[str, float]]:
        for at, angle in enumerate(np.linspace(0, np.pi, count)):
            progress.report(at / count)
            rise = float(1 - np.cos(angle)) / 2
            yield f"Lifted into feature space: {100 * rise:.0f} %", rise

    return Animation(frames, plot, partial(setattr, layer, "rise"))


def _view(shell: Shell) -> ViewSettings:
    """The axes that are on the screen, with the layers that no tool has switched."""
    layers = shell.workspace.document.own_view.layers | {"boundary"}
    return replace(shell.canvas.view, layers=layers)


def _on_a_canvas(
    frames: Callable[[Progress], Iterator[tuple[str, ModelFrame]]],
    fit: Fit,
    view: ViewSettings,
    setup: PageSetup,
    lifetime: ExitStack,
) -> Animation:
    canvas = lifetime.enter_context(off_screen_canvas(fit, view, setup))
    highlight, pair = HighlightLayer(canvas.frame, canvas.appearance, 5), list[int]()

    def mark_pair() -> None:
        if (scene := canvas.shown) is not None:
            highlight.show_points(*zip(scene.positions[pair], ("point i", "point j"), strict=False))

    def show(frame: ModelFrame) -> None:
        pair[:] = frame.pair
        canvas.source.show(frame.fit)

    def is_ready() -> bool:
        if canvas.renderer.problem is not None and not canvas.renderer.busy:
            raise canvas.renderer.problem
        return not canvas.renderer.busy

    canvas.renderer.scene_changed.connect(mark_pair)
    return Animation(frames, canvas, show, is_ready)
