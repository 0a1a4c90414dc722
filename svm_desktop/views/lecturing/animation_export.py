"""Writes an animation. A job makes each frame's model, and waits while the GUI thread draws it."""

from __future__ import annotations

from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QSize, QTimer

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.progress import Progress
from svm_desktop.export.outcome import ExportResult
from svm_desktop.results.animations import Timing
from svm_desktop.results.fit import Fit
from svm_desktop.views.exporting.capture import capture
from svm_desktop.views.exporting.drawing import Drawing
from svm_desktop.views.exporting.figure_formats import PageSetup, painted
from svm_desktop.views.exporting.titles import HEADING
from svm_desktop.views.lecturing import animations
from svm_desktop.views.lecturing.animation_dialog import AnimationDialog
from svm_desktop.views.lecturing.animations import Animation
from svm_desktop.views.shell.exporter import Exporter
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.jobs import JobSlot

_PAGE = PageSetup(180, 120, text=10)
_DRAWING_SHARE = 0.75
_PATIENCE_SECONDS = 0.02


@dataclass(frozen=True)
class _Request:
    heading: str
    content: Any
    drawing: Future[Drawing] = field(default_factory=Future)


class AnimationExporter(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell, self._exporter = shell, shell.feature(Exporter)
        tip = "A sweep of C or γ, the playback of training, or the lift, as a GIF."
        action = shell.commands.action("&Animation…", self.export, tip, icon="animation-outline")
        self._exporter.add_to_menu(action)

    def export(self) -> None:
        if (fit := self._exporter.fit()) is None:
            return
        if not (offered := animations.offered(self._shell, fit)):
            self._shell.notices.problem("This model has neither a C nor a γ to sweep.")
            return
        dialog = AnimationDialog(self._shell.window, offered, fit)
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return
        kind, timing, values = dialog.kind.value, dialog.timing, dialog.values
        if path := self._exporter.destination("Animation", f"{kind}.gif"):
            lifetime = ExitStack()
            animation = self._animation(kind, fit, timing, values, lifetime)
            slot = self._exporter.run(partial(_write, animation, timing, path))
            _FrameRecorder(self._shell, slot, animation, lifetime)

    def _animation(
        self, kind: str, fit: Fit, timing: Timing, values: list[float], lifetime: ExitStack
    ) -> Animation:
        if kind == animations.LIFT:
            return animations.lift(self._shell, timing.frames, _PAGE, lifetime)
        if kind == animations.PLAYBACK:
            return animations.playback(self._shell, fit, timing.frames, _PAGE, lifetime)
        return animations.sweep(self._shell, fit, kind, values, _PAGE, lifetime)


class _FrameRecorder(QObject):
    """Answers one job's requests, and closes `lifetime` when that job ends."""

    def __init__(
        self, shell: Shell, slot: JobSlot, animation: Animation, lifetime: ExitStack
    ) -> None:
        super().__init__(slot)
        self._animation, self._lifetime = animation, lifetime
        self._timer = QTimer(self, singleShot=True, interval=5)
        self._timer.timeout.connect(self._record)
        lifetime.callback(self._timer.stop)
        ends = (slot.done, slot.failed, slot.stopped, shell.window.closing)
        for signal, receiver in [(slot.partial, self._show), *((end, self._end) for end in ends)]:
            signal.connect(receiver)
            lifetime.callback(signal.disconnect, receiver)

    def _show(self, request: _Request) -> None:
        self._request, self._is_shown = request, False
        self._timer.start()

    def _record(self) -> None:
        """The window's own events come between the steps."""
        animation, request = self._animation, self._request
        try:
            if not self._is_shown:
                self._is_shown = True
                animation.show(request.content)
            elif animation.is_ready():
                plot, titles = animation.plot, {HEADING: request.heading}
                request.drawing.set_result(capture(plot, _PAGE, plot.appearance, titles))
                return
            self._timer.start()
        except Exception as error:  # The job reports it, and would otherwise wait for ever.
            request.drawing.set_exception(error)

    def _end(self) -> None:
        self._lifetime.close()
        self.deleteLater()


def _write(animation: Animation, timing: Timing, path: Path, progress: Progress) -> ExportResult:
    from svm_desktop.export.gif import gif_bytes  # Pillow need not slow the app's start.

    drawings = []
    for heading, content in animation.frames(progress.part(0, _DRAWING_SHARE)):
        progress.publish(request := _Request(heading, content))
        while wait([request.drawing], _PATIENCE_SECONDS).not_done:
            progress.check()
        drawings.append(request.drawing.result())

    def frame_at(at: int) -> Ints:
        image = painted(drawings[at], QSize(timing.width, timing.height), progress.quiet())
        pixels = np.frombuffer(image.constBits(), np.int32).reshape(timing.height, timing.width)
        return pixels & 0xFFFFFF

    content = gif_bytes(
        frame_at, timing.milliseconds(len(drawings)), progress.part(_DRAWING_SHARE, 1)
    )
    progress.check()
    with atomic_write(path) as file:
        file.write(content)
    return ExportResult((path,))
