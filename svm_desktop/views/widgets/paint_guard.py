"""An exception that leaves a graphics item's `paint` crashes the process, and the work with it."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from PySide6.QtGui import QPainter

Paint = Callable[..., None]


def guarded(paint: Paint) -> Paint:
    """Reports the exception instead, and leaves the painter as it was found."""

    @wraps(paint)
    def paint_or_report(item: Any, painter: QPainter, *rest: object) -> None:
        painter.save()
        try:
            paint(item, painter, *rest)
        except Exception:
            sys.excepthook(*sys.exc_info())
        finally:
            painter.restore()

    return paint_or_report
