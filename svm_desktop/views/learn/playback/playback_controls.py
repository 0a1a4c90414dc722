"""Play, pause, step, scrub and speed."""

from __future__ import annotations

import time

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QWidget

from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.buttons import IconButton
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import describe

SPEEDS = (1, 3, 10, 30, 100, 1000)
_FIRST_SPEED = 10
_FRAME_MS = 30
_PLAY = ("play", "Play", "Run through the steps.")
_PAUSE = ("pause", "Pause", "Stop at this step.")


class PlaybackControls(QWidget):
    """`moved` follows any change of `position`, `started` a start or stop of play."""

    moved = Signal()
    started = Signal()

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.scrubber = QSlider(Qt.Orientation.Horizontal)
        describe(self.scrubber, "Step", "Drag to any step of the training.")
        self.speed = ComboBox(
            "Speed", "Steps a second.", [(speed, f"{speed:,}/s") for speed in SPEEDS], letters=4
        )
        self._play = IconButton(appearance, *_PLAY, lambda: self.play(not self.playing))
        self._clock = QTimer(self, interval=_FRAME_MS)
        self._last_tick, self._pending_steps = 0.0, 0.0

        def jump(icon: str, name: str, tip: str, steps: int) -> IconButton:
            button = IconButton(appearance, icon, name, tip, lambda: self.step(steps))
            button.setAutoRepeat(abs(steps) == 1)
            return button

        layout = hbox(
            jump("skip-backward", "To the start", "Go to where every α is 0.", -(10**9)),
            jump("step-backward", "Step back", "Undo one step.", -1),
            self._play,
            jump("step-forward", "Step forward", "Take one step.", 1),
            jump("skip-forward", "To the end", "Go to the last step.", 10**9),
            parent=self,
            spacing=2,
        )
        layout.addSpacing(4)
        layout.addWidget(self.scrubber, 1)
        layout.addSpacing(4)
        layout.addWidget(self.speed)
        self.scrubber.valueChanged.connect(self.moved)
        self.scrubber.sliderPressed.connect(lambda: self.play(False))
        self._clock.timeout.connect(self._tick)

    @property
    def position(self) -> int:
        return self.scrubber.value()

    @property
    def length(self) -> int:
        return self.scrubber.maximum()

    @property
    def playing(self) -> bool:
        return self._clock.isActive()

    def reset(self) -> None:
        self.speed.set_value(_FIRST_SPEED)
        self.step(-self.position)

    def set_length(self, length: int) -> None:
        self.scrubber.setMaximum(length)
        self.scrubber.setPageStep(max(1, length // 10))

    def go_to(self, position: float) -> None:
        self.scrubber.setValue(round(min(max(position, 0), self.length)))

    def step(self, steps: int) -> None:
        self.play(False)
        self.go_to(self.position + steps)

    def play(self, playing: bool) -> None:
        """At the end, it starts over."""
        if playing == self.playing:
            return
        if playing:
            self.go_to(0 if self.position == self.length else self.position)
            self._last_tick, self._pending_steps = time.monotonic(), 1.0
            self._clock.start()
        else:
            self._clock.stop()
        self._play.show_as(*(_PAUSE if playing else _PLAY))
        self.started.emit()

    def _tick(self) -> None:
        # By the clock, so that slow painting skips frames rather than slowing the play.
        now = time.monotonic()
        steps, self._pending_steps = divmod(
            self._pending_steps + (now - self._last_tick) * self.speed.value, 1
        )
        self._last_tick = now
        self.go_to(self.position + steps)
        if self.position == self.length:
            self.play(False)
