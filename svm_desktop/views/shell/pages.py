"""The pages of the window. All of them share one canvas and one table."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.canvas.view_bar import ViewBar
from svm_desktop.views.shell.page_tabs import PageTabs
from svm_desktop.views.shell.window import MainWindow, stack_in
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import tooltip

PARTS = ("left", "right", "table")
VIEW_BAR = "bar"
DATA_PAGE, MODEL_PAGE = "data", "model"


@dataclass(frozen=True)
class Page:
    """`widget` stands left of the canvas and takes `share` of the width; at 1 the canvas hides.

    `parts` are those of PARTS that stay in view. A page that has a place of its own for the table
    gives that as `table_holder`, a widget with a layout. A lesson chooses among its `elements`.
    """

    name: str
    title: str
    tip: str
    order: int
    widget: QWidget | None = None
    share: float = 0.5
    parts: tuple[str, ...] = PARTS
    table_holder: QWidget | None = None
    elements: Elements | None = None


class Pages(QObject):
    """`switched_off` are the parts that the user has hidden on every page."""

    changed = Signal(str)
    stand_in_changed = Signal()

    def __init__(self, window: MainWindow, canvas: Canvas, table: QWidget) -> None:
        super().__init__(window)
        self.pages: list[Page] = []
        self.switched_off: set[str] = set()
        self._hidden: set[str] = set()
        self.tabs = PageTabs(canvas.appearance)
        self._canvas, self._table = canvas, table
        self.stand_in: QWidget | None = None
        self.view_bar = ViewBar(canvas)
        self._parts = dict(zip(PARTS, (window.left, window.right, window.below), strict=True))
        self._stack = QStackedWidget()
        self._beside = QWidget()
        self._below_bar = vbox(self.view_bar, canvas, parent=self._beside, grow=canvas, spacing=0)
        self._splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        self._splitter.addWidget(self._stack)
        self._splitter.addWidget(self._beside)
        stack_in(window.centre, self._splitter)
        stack_in(window.below, table)
        self.add(Page(MODEL_PAGE, "Model", "Set up the model, and see its boundary.", 0))
        self.tabs.currentChanged.connect(self._arrange)
        self.tabs.tabBarClicked.connect(self._enter)
        self._arrange()

    @property
    def current(self) -> Page:
        return self.pages[self.tabs.currentIndex()]

    def add(self, page: Page) -> None:
        at = sum(other.order <= page.order for other in self.pages)
        self.pages.insert(at, page)
        self.tabs.insertTab(at, page.title)
        self.tabs.setTabToolTip(at, tooltip(page.tip))

    def replace(self, page: Page) -> None:
        """Give the page of this name another widget, share or parts."""
        self.pages[self._index(page.name)] = page
        if self.current is page:
            self._arrange()

    def named(self, name: str) -> Page:
        return self.pages[self._index(name)]

    def show(self, name: str) -> None:
        self.tabs.setCurrentIndex(self._index(name))

    def turn(self, step: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + step) % len(self.pages))

    def set_stand_in(self, widget: QWidget | None) -> None:
        """Show another plot in place of the canvas and its mouse tools; None brings them back."""
        if widget is self.stand_in:
            return
        (self.stand_in or self._canvas).hide()
        if widget is not None and self._below_bar.indexOf(widget) < 0:
            self._below_bar.addWidget(widget, 1)
        self.stand_in = widget
        (widget or self._canvas).show()
        self.stand_in_changed.emit()

    def hide_parts(self, parts: set[str]) -> None:
        """Hide parts or the VIEW_BAR on every page for a while, unless the user shows them."""
        self._hidden = set(parts)
        self._arrange()

    def allows(self, part: str) -> bool:
        """Whether a part shows on the pages that have it."""
        return part not in self.switched_off | self._hidden

    def switch_part(self, part: str, on: bool) -> None:
        self._hidden.discard(part)
        self.switched_off = self.switched_off - {part} if on else self.switched_off | {part}
        self._arrange()

    def _enter(self, index: int) -> None:
        """A click on a tab gives its page the keyboard, so that Paste and Copy mean that page."""
        if index >= 0:
            self.tabs.setCurrentIndex(index)
            (self.current.widget or self.stand_in or self._canvas).setFocus()

    def _index(self, name: str) -> int:
        return [page.name for page in self.pages].index(name)

    def _arrange(self) -> None:
        page = self.current
        # Only the page in view is in the stack, so that no other sets its smallest size.
        while (old := self._stack.widget(0)) is not None:
            self._stack.removeWidget(old)
        for name, part in self._parts.items():
            part.setVisible(name in page.parts and self.allows(name))
        self.view_bar.setVisible(self.allows(VIEW_BAR))
        holder = page.table_holder or self._parts["table"]
        if self._table.parentWidget() is not holder and (layout := holder.layout()) is not None:
            layout.addWidget(self._table)
        self._stack.setVisible(page.widget is not None)
        self._beside.setVisible(page.widget is None or page.share < 1)
        if page.widget is not None:
            self._stack.addWidget(page.widget)
            self._splitter.setSizes(
                [round(share * 10_000) for share in (page.share, 1 - page.share)]
            )
        self.changed.emit(page.name)
