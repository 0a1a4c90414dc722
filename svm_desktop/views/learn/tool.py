"""The base classes of the teaching tools on the Learn page, and the checks of their options."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.project.state import Project
from svm_desktop.results.scene import Scene, machine_labels, shown_machine
from svm_desktop.views.canvas.frame import axes_of
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.workspace import Document

FactValue = float | int | bool | str


@dataclass(frozen=True)
class QuickFix:
    """A button. `apply` either does its job, or returns a Document to show temporarily."""

    title: str
    apply: Callable[[], object] = field(compare=False)


@dataclass(frozen=True)
class Blocker:
    """Why a tool does not apply, and the fixes for that."""

    text: str
    fixes: tuple[QuickFix, ...] = ()


class TeachingTool(QObject):
    """One way of looking into the model. Making one is cheap: `build` waits until it is opened.

    While the tool is open and has no `blocker`, it is `active`: `enter` has been called, and
    `refresh` follows every change of model, view or selection. Opening another document leaves
    the tool and enters it again.

    `share` is its part of the width beside the canvas; at 1 the canvas hides. `parts` are the
    window's columns that stay in view. `FACTS` and `OPTIONS` describe, by name, the live figures
    in `facts` and what `set_option` takes: lessons quote the first and set the second. `ELEMENTS`
    describes the pieces of its panel, which `build` adds to `elements`: lessons choose among them.
    """

    name: ClassVar[str]
    tasks: ClassVar[tuple[str, ...]] = ("classification",)
    title: ClassVar[str]
    tip: ClassVar[str]
    share: ClassVar[float] = 0.34
    parts: ClassVar[tuple[str, ...]] = ("left",)
    FACTS: ClassVar[Mapping[str, str]] = {}
    OPTIONS: ClassVar[Mapping[str, str]] = {}
    ELEMENTS: ClassVar[Mapping[str, str]] = {}

    facts_changed = Signal()
    blocker_changed = Signal()  # For a cause other than the model, the view or the selection.

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self.shell, self.workspace, self.trainer = shell, shell.workspace, shell.trainer
        self.active = False
        self.facts: dict[str, FactValue] = {}
        self.elements = Elements()
        self._overridden: Document | None = None

    @cached_property
    def widget(self) -> QWidget:
        return self.build()

    def build(self) -> QWidget:
        raise NotImplementedError

    def blocker(self) -> Blocker | None:
        """Asked often, so keep it quick. Judge `trainer.target`: there may be no model yet."""
        return None

    def example(self) -> QuickFix | None:
        """A table to try it on, where the user's task is not among its `tasks`. None: any."""
        return None

    def enter(self) -> None:
        """Take over whatever the tool needs of the canvas."""

    def refresh(self) -> None:
        """`trainer.current` is None while the model is being trained, or cannot be."""

    def leave(self) -> None:
        """Undo `enter` and cancel jobs. Facts, view and canvas source are restored for you."""

    def set_option(self, name: str, value: Any) -> None:
        """Set one of OPTIONS on the active tool. A value that it cannot take is an InputError."""
        raise KeyError(name)

    def options(self) -> dict[str, Any]:
        """The active tool's state: plain values with which `set_option`, in order, restores it."""
        return {}

    def reset(self) -> None:
        """Put the active tool as it first opens, so that a step inherits no tab or switch."""

    def report(self, facts: Mapping[str, FactValue | None]) -> None:
        """Update some of FACTS. None withdraws one that is not known now."""
        merged = {**self.facts, **facts}
        known = {name: value for name, value in merged.items() if value is not None}
        if known != self.facts:
            self.facts = known
            self.facts_changed.emit()

    def override_view(self, **changes: Any) -> None:
        """Change view settings until the tool is left."""
        document = self._overridden = self.workspace.document
        # The ranges make sense only on their own axes.
        for name in (*changes, "ranges", "kind", "x", "y"):
            document.view_before.setdefault(name, getattr(document.view, name))
        self.workspace.set_view(**changes)

    @property
    def axes(self) -> tuple[object, ...]:
        """A place on the canvas keeps its meaning for as long as this stays the same."""
        return axes_of(self.workspace.view, self.workspace.project)

    def selected_row(self, scene: Scene) -> int | None:
        """The first selected row, as a position in the scene's table."""
        rows = scene.fit.project.positions(self.workspace.selection[:1])
        return int(rows[0]) if len(rows) and rows[0] >= 0 else None

    def choose_one_machine(self) -> None:
        """With several classes and no machine chosen, choose the one with the hardest task."""
        fit, view = self.trainer.current, self.workspace.view
        if fit is not None and shown_machine(fit.model, view) is None:
            hardest = shown_machine(fit.model, replace(view, kind="margin")) or 0
            self.override_view(machine=machine_labels(fit.model)[hardest])

    def set_active(self, active: bool) -> None:
        if active == self.active:
            return
        self.active = active
        if active:
            self.enter()
            return
        canvas = self.shell.canvas
        if canvas.source is not self.trainer:
            canvas.set_source(self.trainer)
            canvas.renderer.clear()  # Or the next tool would take this one's picture for the model.
            canvas.refresh()
        self.leave()
        self.report(dict.fromkeys(self.facts))
        document, self._overridden = self._overridden, None
        if document is not None:
            own, before, document.view_before = document.own_view, document.view_before, {}
            if document is self.workspace.document:
                self.workspace.set_view(**before)
                # Again, since the canvas moves its axes as it stops holding them equal.
                self.workspace.set_view(ranges=before["ranges"])
            else:
                document.view = own

    def _refresh_if_active(self, *_: object) -> None:
        if self.active:
            self.refresh()


def as_flag(name: str, value: Any) -> bool:
    """For `TeachingTool.set_option`, whose values come from a lesson's file."""
    if not isinstance(value, bool):
        raise InputError(f"“{name}” must be true or false, not {value!r}.")
    return value


def as_number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e100:
        raise InputError(f"“{name}” must be a number, not {value!r}.")
    return float(value)


def as_count(name: str, value: Any, least: int) -> int:
    if not (number := as_number(name, value)).is_integer() or number < least:
        raise InputError(f"“{name}” must be a whole number from {least} up, not {value!r}.")
    return int(number)


def as_place(name: str, value: Any) -> tuple[float, float]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(f"“{name}” must be a place such as [0.5, 1], not {value!r}.")
    return as_number(name, value[0]), as_number(name, value[1])


def as_point(name: str, value: Any, project: Project) -> Ints:
    """A point's number, which counts from 1, as a selection."""
    chosen = project.ids[project.ids + 1 == as_number(name, value)]
    if not len(chosen):
        raise InputError(f"“{name}” must be the number of a point, not {value!r}.")
    return chosen


class PlaneTool(TeachingTool):
    """A tool that works on the canvas's plane. It is also refreshed when the scene changes."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._throttle = Throttle(self._refresh_if_active, self, 15)
        shell.canvas.renderer.scene_changed.connect(self.request_refresh)

    def request_refresh(self, *_: object) -> None:
        if self.active:
            self._throttle.request()

    def current_plane(self, flat: bool = False) -> Scene | None:
        """The canvas's scene, once it is of the current model. The margin view has to give way.

        So does a slice that is no plane of encoded rows, if the tool needs a `flat` one.
        """
        if self.workspace.view.kind == "margin":
            self.override_view(
                kind="features" if self.workspace.project.single_features else "principal"
            )
        scene = self.shell.canvas.shown
        if scene is None or scene.slice is None or scene.fit is not self.trainer.current:
            return None
        if flat and scene.plane is None:
            self.override_view(kind="principal")
            return None
        return scene
