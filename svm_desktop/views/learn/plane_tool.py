"""The base of tools that work on the plane that the canvas shows."""

from __future__ import annotations

from svm_desktop.results.scene import Scene
from svm_desktop.views.learn.tool import Tool
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.throttle import Throttle


class PlaneTool(Tool):
    """It is also refreshed when the canvas's scene changes."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._soon = Throttle(self._refresh_if_active, self, 15)
        shell.canvas.picture.scene_changed.connect(self.ask_refresh)

    def ask_refresh(self, *_: object) -> None:
        if self.active:
            self._soon.ask()

    def current_plane(self) -> Scene | None:
        """The canvas's scene, once it is of the current model. The margin view has to give way."""
        if self.workspace.view.kind == "margin":
            self.override_view(kind="features")
        scene = self.shell.canvas.shown
        ready = scene is not None and scene.plane is not None and scene.fit is self.trainer.current
        return scene if ready else None

    def _refresh_if_active(self) -> None:
        if self.active:
            self.refresh()
