"""Shows the glossary's entry for the symbol or term under the pointer, in any widget."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QHoverEvent, QTextDocumentFragment
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QComboBox,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QTabBar,
    QTableView,
    QTableWidget,
    QToolTip,
    QWidget,
)
from shiboken6 import isValid

from svm_desktop.views.help.glossary import Entry, Mention, formula_entries, glossary
from svm_desktop.views.help.painted_text import PaintedText, painted_text
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.formula import FormulaView

_SHORT_PHRASE = 40
_MOST_ENTRIES = 5
# In running text these often have their everyday sense, so they count only in bold or alone.
_EVERYDAY = re.compile(
    "(balance|bump|cell|claim|class|cost|degree|force|free|gap|group|hard|label|length"
    "|log|loss|noise|offset|pass|point|row|soft|term|train|training|tree)(e?s)?",
    re.I,
)


class HoverHelp(QObject):
    """It watches only the widget under the pointer, since a filter on all would slow painting."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self._shell = shell
        self._watched: QWidget | None = None
        self._follow_pointer_in(shell.window)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHoverEvent) and isinstance(watched, QWidget) and watched.isWindow():
            self._watch(watched.childAt(event.position().toPoint()))
        elif (
            isinstance(event, QHelpEvent)
            and event.type() == QEvent.Type.ToolTip
            and isinstance(watched, QWidget)
            and not watched.isWindow()
            and (text := self.explanation(watched, event.pos()))
        ):
            reach = watched.fontMetrics().height()
            near = QRectF(event.pos(), event.pos()).adjusted(-reach, -reach, reach, reach)
            QToolTip.showText(event.globalPos(), text, watched, near.toRect())
            return True
        return False

    def explanation(self, widget: QWidget, at: QPoint) -> str:
        """The tooltip for this place, or nothing where the widget's own should show."""
        if isinstance(widget, FormulaView):  # Its letters are drawn as shapes.
            return entries_html(formula_entries(widget.latex))
        if _is_users_cell(widget, at):
            return ""
        painted, own = painted_text(widget), _own_tip(widget, at)
        mentions = [
            mention
            for mention in glossary().mentions(painted.text)
            # A control's own tip already says what its words mean there.
            if not (mention.entry.is_term and own and not painted.is_bold(*_span(mention)))
        ]
        reach = widget.fontMetrics().height() / 3
        meant = [
            mention
            for mention in _pointed_at(painted, mentions, QPointF(at), reach)
            if self._is_ours(widget, painted, mention)
        ]
        entries = list(dict.fromkeys(mention.entry for mention in meant))[:_MOST_ENTRIES]
        if not entries:
            return ""
        first = painted.text[meant[0].start : meant[0].end]
        if not entries[0].is_term and (kind := self._users_names().get(first)):
            own = f"“{first}” is also the name of a {kind} in your table. {own}"
        return entries_html(entries, own)

    def _is_ours(self, widget: QWidget, painted: PaintedText, mention: Mention) -> bool:
        """False for the C of a class “C” or of a column “vitamin C”, and for an everyday word."""
        start, end = painted.phrase(mention.start)
        phrase, written = painted.text[start:end], painted.text[mention.start : mention.end]
        is_alone = phrase.strip() == written
        if _EVERYDAY.fullmatch(written) and not (is_alone or painted.is_bold(*_span(mention))):
            return False
        names, holder = self._users_names(), widget.parentWidget()
        is_header = isinstance(holder, QHeaderView)
        is_field = isinstance(widget, QComboBox | QLineEdit)
        is_cell = is_field or (isinstance(holder, QAbstractItemView) and not is_header)
        if is_alone and is_cell and re.fullmatch("[A-Za-z]", written):
            return False
        if is_alone and written in names and (is_cell or is_header or holder is self._shell.canvas):
            return False
        return not any(
            found.start() <= mention.start - start and mention.end - start <= found.end()
            for name in names
            if written in name and name != written
            for found in re.finditer(re.escape(name), phrase)
        )

    def _users_names(self) -> dict[str, str]:
        project = self._shell.workspace.project
        columns = dict.fromkeys(map(str, project.table.columns.tolist()), "column")
        return columns | dict.fromkeys(map(str, project.palette), "class")

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        """A dialog and a drop-down list are windows of their own."""
        owner = focused
        while owner is not None and owner is not self._shell.window:
            owner = owner.parentWidget()
        if focused is not None and owner is not None:
            self._follow_pointer_in(focused.window())

    def _follow_pointer_in(self, window: QWidget) -> None:
        window.setAttribute(Qt.WidgetAttribute.WA_Hover)
        window.installEventFilter(self)

    def _watch(self, widget: QWidget | None) -> None:
        if widget is self._watched:
            return
        if self._watched is not None and isValid(self._watched):
            self._watched.removeEventFilter(self)
        self._watched = widget
        if widget is not None:
            widget.installEventFilter(self)


def entries_html(entries: Iterable[Entry], more: str = "") -> str:
    """`more` is what a control adds about its own use of them."""
    lines = [f"<b>{escape(entry.title)}</b>: {escape(entry.meaning)}" for entry in entries]
    if more.strip() and not any(escape(more.strip()).lower() in line.lower() for line in lines):
        lines.append(f"<i>{escape(more.strip())}</i>")
    return "".join(f'<p style="margin: 5px 0">{line}</p>' for line in lines)


def _span(mention: Mention) -> tuple[int, int]:
    return mention.start, mention.end


def _pointed_at(
    painted: PaintedText, mentions: list[Mention], at: QPointF, reach: float
) -> list[Mention]:
    """The nearest in reach and then, as a letter is a small mark, a short phrase's symbols."""

    def distance(start: int, end: int) -> float:
        return min(
            max(
                box.left() - at.x(), at.x() - box.right(), box.top() - at.y(), at.y() - box.bottom()
            )
            for box in painted.boxes(start, end)
        )

    def in_short_phrase(mention: Mention) -> bool:
        start, end = painted.phrase(mention.start)
        is_short = end - start <= _SHORT_PHRASE
        return is_short and not mention.entry.is_term and distance(start, end) <= reach

    ranked = sorted(mentions, key=lambda mention: distance(*_span(mention)))
    nearest = [mention for mention in ranked[:1] if distance(*_span(mention)) <= reach]
    return nearest + list(filter(in_short_phrase, ranked))


def _is_users_cell(widget: QWidget, at: QPoint) -> bool:
    holder = widget.parentWidget()
    if not isinstance(holder, QTableView) or widget is not holder.viewport():
        return False
    is_editable = Qt.ItemFlag.ItemIsEditable in holder.indexAt(at).flags()
    return is_editable and not isinstance(holder, QTableWidget)  # Qt flags all of its cells so.


def _own_tip(widget: QWidget, at: QPoint) -> str:
    """As plain text. In a plot only an item's counts, as the plot's own is about all of it."""
    holder, role = widget.parentWidget(), Qt.ItemDataRole.ToolTipRole
    if isinstance(holder, QGraphicsView):
        tip = next((item.toolTip() for item in holder.items(at) if item.toolTip()), "")
    elif isinstance(holder, QHeaderView):
        section = holder.logicalIndexAt(at)
        tip = holder.model().headerData(section, holder.orientation(), role) if section >= 0 else ""
    elif isinstance(holder, QAbstractItemView):
        tip = holder.indexAt(at).data(role)
    elif isinstance(widget, QTabBar):
        tip = widget.tabToolTip(widget.tabAt(at))
    else:
        tip = widget.toolTip()
    return QTextDocumentFragment.fromHtml(tip or "").toPlainText()
