"""The manual's window, which shows and searches the installed pages with no network."""

from __future__ import annotations

import re
from functools import partial
from html import escape
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QStackedWidget, QTextBrowser, QTextEdit, QWidget

from svm_desktop.contracts.resources import manual_folder, resource_path
from svm_desktop.contracts.wording import counted
from svm_desktop.views.help.glossary import PAGE as GLOSSARY
from svm_desktop.views.help.search import CONTENTS, LONGEST_QUERY, Hit, Query
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.buttons import text_button
from svm_desktop.views.widgets.layouts import hbox, vbox
from svm_desktop.views.widgets.text import describe
from svm_desktop.views.widgets.throttle import Throttle

NOTATION = "notation.md"
_PICTURE_WIDTH = 760
_MOST_ENTRIES, _MOST_HITS = 3, 40


class Manual(QDialog):
    def __init__(self, parent: QWidget, appearance: Appearance) -> None:
        super().__init__(parent)
        self.setWindowTitle("SVM Desktop manual")
        self.pages, self.results = _Pages(appearance), _Results(appearance)
        self.search = QLineEdit(clearButtonEnabled=True, maxLength=LONGEST_QUERY)
        self.search.setPlaceholderText("Search the manual")
        describe(self.search, "Search", "Words or a symbol. Enter opens the first result.")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.pages)
        self._stack.addWidget(self.results)
        self._opened_from_results: int | None = None
        self.back = text_button("Back")
        self.back.setShortcut(QKeySequence(QKeySequence.StandardKey.Back))
        describe(self.back, "Back", "The page before this one.")
        self.back.clicked.connect(self._go_back)
        buttons = [
            self._page_button("Contents", CONTENTS, "The list of pages."),
            self._page_button("Glossary", GLOSSARY, "Every symbol and term."),
            self._page_button("Notation", NOTATION, "Our symbols as other books write them."),
        ]
        bar = hbox(self.back, *buttons, self.search, grow=self.search)
        vbox(bar, self._stack, parent=self, margins=(9, 9, 9, 9))
        self.resize(_PICTURE_WIDTH + 90, min(parent.height() - 30, 900))
        self._typing = Throttle(self._show_results, self, 120)
        self.search.textChanged.connect(self._typing.request)
        self.search.returnPressed.connect(self._open_first)
        self.results.anchorClicked.connect(lambda link: self._open_hit(int(link.fragment())))
        self.pages.historyChanged.connect(self._enable_back)
        self._stack.currentChanged.connect(self._enable_back)
        QShortcut(QKeySequence(QKeySequence.StandardKey.Find), self, self.start_search)
        self.show_page(CONTENTS)

    def show_page(self, name: str) -> None:
        self._opened_from_results = None
        self.pages.setSource(QUrl.fromLocalFile(manual_folder() / name))
        self._stack.setCurrentWidget(self.pages)

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            shown = self.results if self.results.isVisible() else self.pages
            shown.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            super().keyPressEvent(event)

    def _page_button(self, title: str, page: str, tip: str) -> QWidget:
        button = text_button(title)
        describe(button, title, tip)
        button.clicked.connect(partial(self.show_page, page))
        return button

    def _show_results(self) -> None:
        self._typing.stop()
        self.results.show_query(Query(self.search.text()))
        self._stack.setCurrentWidget(self.results if self.results.query.text else self.pages)

    def _open_first(self) -> None:
        self._show_results()
        if self.results.hits:
            self._open_hit(0)

    def _open_hit(self, at: int) -> None:
        section = self.results.hits[at].section
        self.show_page(section.page)
        self.pages.show_matches(self.results.query, section.heading)
        self.pages.setFocus()
        self._opened_from_results = self.pages.backwardHistoryCount()
        self._enable_back()

    def _go_back(self) -> None:
        if self._stack.currentWidget() is self.results:
            self._opened_from_results = None
            self._stack.setCurrentWidget(self.pages)
        elif self._opened_from_results == self.pages.backwardHistoryCount() and self.results.hits:
            self._stack.setCurrentWidget(self.results)
        else:
            self.pages.backward()

    def _enable_back(self) -> None:
        searched = (
            self._opened_from_results is not None or self._stack.currentWidget() is self.results
        )
        self.back.setEnabled(searched or self.pages.isBackwardAvailable())


class _Results(QTextBrowser):
    """The glossary's answer, and then a link and an excerpt for each section that is found."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(openLinks=False)
        self.query, self.hits = Query(""), list[Hit]()
        self._appearance = appearance
        self.setAccessibleName("Search results")
        self.document().setDocumentMargin(18)
        appearance.changed.connect(self._write)

    def show_query(self, query: Query) -> None:
        self.query, self.hits = query, query.hits()
        self._write()

    def _write(self) -> None:
        theme, entries = self._appearance.theme, self.query.entries()[:_MOST_ENTRIES]
        tint = mix(theme.base, theme.accent, 0.12).name()
        parts = [
            f'<table width="100%" cellpadding="8" bgcolor="{tint}" style="margin-bottom: 6px">'
            f"<tr><td><b>{escape(entry.title)}</b><br>{escape(entry.meaning)}</td></tr></table>"
            for entry in entries
        ]
        count = f"Found in {counted(len(self.hits), 'section')}."
        if len(self.hits) > _MOST_HITS:
            count += f" These are the best {_MOST_HITS}."
        elif not self.hits:
            count = f"No {'other ' * bool(entries)}page has “{self.query.text}”. Try other words."
        parts.append(f'<p style="color: {theme.muted}">{escape(count)}</p>')
        for at, hit in enumerate(self.hits[:_MOST_HITS]):
            title = " › ".join(dict.fromkeys((hit.section.page_title, hit.section.heading)))
            link = f'<a href="#{at}" style="text-decoration: none"><b>{escape(title)}</b></a>'
            parts.append(f"<p>{link}<br>{self._marked(hit.excerpt)}</p>")
        self.setHtml("".join(parts))

    def _marked(self, text: str) -> str:
        marked, done = "", 0
        for start, end in self.query.spans(text):
            marked += f"{escape(text[done:start])}<b>{escape(text[start:end])}</b>"
            done = end
        return marked + escape(text[done:])


class _Pages(QTextBrowser):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__(openExternalLinks=True)
        self._appearance = appearance
        self.setAccessibleName("Manual")
        self.document().setDocumentMargin(18)
        self.sourceChanged.connect(self._finish_page)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(str(resource_path("screenshots", QUrl(name).fileName())))
        if picture.width() > _PICTURE_WIDTH:
            ratio = self.devicePixelRatio()
            smooth = Qt.TransformationMode.SmoothTransformation
            picture = picture.scaledToWidth(round(_PICTURE_WIDTH * ratio), smooth)
            picture.setDevicePixelRatio(ratio)
        return picture

    def show_matches(self, query: Query, heading: str) -> None:
        """Mark the query's words, and go to this section or, in a long one, to its first mark."""
        theme, marks = self._appearance.theme, []
        for start, end in query.spans(self.toPlainText()):
            mark: Any = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self.document())
            mark.cursor.setPosition(start)
            mark.cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            mark.format.setBackground(mix(theme.base, "#ffc400", 0.4))
            marks.append(mark)
        self.setExtraSelections(marks)
        block = self._headings().get(_anchor(heading), self.document().begin())
        self._scroll_to(QTextCursor(block))
        first = next((m.cursor for m in marks if m.cursor.position() >= block.position()), None)
        if first is not None and self.cursorRect(first).bottom() > self.viewport().height():
            self._scroll_to(first, self.viewport().height() // 3)

    def _finish_page(self, source: QUrl) -> None:
        """Qt sets Markdown's headings and cells tight, and gives a heading no anchor."""
        self.setExtraSelections([])
        headings = self._headings()
        for block in list(headings.values())[1:]:
            spacing = block.blockFormat()
            spacing.setTopMargin(18)
            QTextCursor(block).setBlockFormat(spacing)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(4)
                table.setFormat(look)
        if source.fragment() in headings:
            self._scroll_to(QTextCursor(headings[source.fragment()]))

    def _headings(self) -> dict[str, QTextBlock]:
        headings, block = dict[str, QTextBlock](), self.document().begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                headings.setdefault(_anchor(block.text()), block)
            block = block.next()
        return headings

    def _scroll_to(self, cursor: QTextCursor, below_top: int = 12) -> None:
        self.document().size()  # Lays the whole page out, so that the bar has its range.
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + self.cursorRect(cursor).top() - below_top)


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
