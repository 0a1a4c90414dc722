"""Finds text that is cut off, and controls that something else covers, in the live window."""

from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QHeaderView,
    QLabel,
    QScrollArea,
    QTabBar,
    QToolButton,
    QWidget,
)

from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import ElidedLabel
from tests.monkey.controls import controls_in, name_of

_PADDING = 6  # A button may lose this much before its caption is touched.


def layout_faults(window, users_words=()):
    """A list may shorten a choice that holds one of `users_words`, which can have any length."""
    shown = [w for w in window.findChildren(QWidget) if w.isVisible() and w.window() is window]
    controls = controls_in(window)
    labels = [each for each in shown if isinstance(each, QLabel) and each.text()]
    return [
        *(f"“{_text_of(w)}” does not fit" for w in shown if _is_clipped(w, users_words)),
        *(f"“{_text_of(w)}” is partly out of view" for w in controls + labels if _sticks_out(w)),
        *(f"“{_text_of(w)}” is covered" for w in controls if _is_covered(w)),
    ]


def _text_of(widget):
    if isinstance(widget, QComboBox):
        return f"{name_of(widget)}: {widget.currentText()}"
    return widget.text()[:80] if isinstance(widget, QLabel) else name_of(widget)


def _is_clipped(widget, users_words):
    if isinstance(widget, ElidedLabel):  # It ends in an ellipsis, and has a tooltip.
        return False
    if isinstance(widget, QLabel) and widget.text():
        if widget.wordWrap():
            return widget.heightForWidth(widget.width()) > widget.height()
        return widget.sizeHint().width() > widget.width()
    if isinstance(widget, ComboBox):
        title = widget.currentText()
        return widget.shown_title != title and not any(word in title for word in users_words)
    if isinstance(widget, NumberField):
        return widget.fontMetrics().horizontalAdvance(widget.text()) > widget.width() - _PADDING
    if isinstance(widget, QTabBar):
        return any(arrow.isVisible() for arrow in widget.findChildren(QToolButton))
    if isinstance(widget, QAbstractButton):
        is_overflow = widget.objectName() == "qt_toolbar_ext_button"
        return is_overflow or (
            bool(widget.text()) and widget.minimumSizeHint().width() - _PADDING > widget.width()
        )
    return False


def _sticks_out(widget):
    """Beyond a widget that holds it, other than where scrolling brings it into view."""
    box = widget.rect()
    while (holder := widget.parentWidget()) is not None and not widget.isWindow():
        box.translate(widget.pos())
        area = holder.parentWidget()
        if isinstance(area, QScrollArea) and holder is area.viewport():
            return box.right() > holder.width() and not area.horizontalScrollBar().isVisible()
        if not holder.rect().adjusted(-1, -1, 1, 1).contains(box):
            return True
        widget = holder
    return False


def _is_covered(control):
    if isinstance(control, QHeaderView) or control.visibleRegion().isEmpty():
        return False
    window, seen = control.window(), control.visibleRegion().boundingRect()
    inside = seen.adjusted(3, 3, -3, -3) if min(seen.width(), seen.height()) > 8 else seen
    points = (inside.center(), inside.topLeft(), inside.bottomRight())
    fronts = [window.childAt(control.mapTo(window, point)) for point in points]
    return not all(
        front is None
        or front is control
        or control.isAncestorOf(front)
        or front.isAncestorOf(control)
        for front in fronts
    )
