"""The named pieces of a tool or a page, so that a lesson's step can show only those it needs."""

from __future__ import annotations

from collections.abc import Callable, Collection

from PySide6.QtWidgets import QWidget

from svm_desktop.views.widgets.layouts import BoxPart, vbox


class Elements:
    """Each element stands in a holder of its own, and only the holder is ever hidden here.

    So the owner may go on showing and hiding its own widgets.
    """

    def __init__(self) -> None:
        self._places: list[tuple[str, QWidget, QWidget]] = []
        self._switches: list[tuple[str, Callable[[bool], object]]] = []
        self._only: Collection[str] | None = None

    def add(self, name: str, *parts: BoxPart, grow: BoxPart = None) -> QWidget:
        """The holder of these parts, one above the other. Several holders may share a name."""
        holder, content = QWidget(), QWidget()
        vbox(*parts, parent=content, grow=grow)
        vbox(content, parent=holder)
        self._places.append((name, holder, content))
        if not self.shows(name):
            holder.hide()
        return holder

    def add_switch(self, name: str, show: Callable[[bool], object]) -> None:
        """For an element that cannot stand in a holder, such as a tab widget's own bar."""
        self._switches.append((name, show))
        show(self.shows(name))

    def shows(self, name: str) -> bool:
        """Whether it is wanted in its own place."""
        return self._only is None or name in self._only

    def show_only(self, names: Collection[str] | None) -> None:
        """None shows them all. Whatever was lent comes back."""
        self._only = names
        for name, holder, content in self._places:
            if content.parentWidget() is not holder and (layout := holder.layout()) is not None:
                layout.addWidget(content)
                content.show()
            holder.setVisible(self.shows(name))
        for name, show in self._switches:
            show(self.shows(name))

    def lend(self, name: str) -> list[QWidget]:
        """The element's widgets, to be laid out elsewhere until the next `show_only`."""
        places = [(holder, content) for own, holder, content in self._places if own == name]
        for holder, _ in places:
            holder.hide()
        return [content for _, content in places]
