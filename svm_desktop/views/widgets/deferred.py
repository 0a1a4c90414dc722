"""A place for a widget that is slow to build and may never be seen, such as one with plots."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from svm_desktop.views.widgets.layouts import vbox

Content = TypeVar("Content", bound=QWidget, covariant=True)


class Deferred(QWidget, Generic[Content]):
    """Its `content` is built when it is first shown or asked for.

    The content has missed every signal until then, so it must start from the present state.
    """

    def __init__(self, build: Callable[[], Content]) -> None:
        super().__init__()
        self._build = build

    @cached_property
    def content(self) -> Content:
        content = self._build()
        vbox(content, parent=self)
        self.setFocusProxy(content)
        content.show()
        return content

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()
