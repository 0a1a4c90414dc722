"""Refreshing no more often than the eye can follow."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


class Throttle(QTimer):
    """However often it is asked, it calls `refresh` once, a moment after the first request."""

    def __init__(
        self, refresh: Callable[[], object], parent: QObject, milliseconds: int = 60
    ) -> None:
        super().__init__(parent, singleShot=True, interval=milliseconds)
        self.timeout.connect(refresh)

    def request(self) -> None:
        if not self.isActive():
            self.start()
