"""Rests the pointer on text, and finds the symbols in view that nothing explains."""

import html
import re

from latex2mathml.converter import convert
from PySide6.QtCore import QEvent
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenuBar, QToolTip, QWidget

from svm_desktop.views.help.glossary import glossary
from svm_desktop.views.help.hover import HoverHelp
from svm_desktop.views.help.painted_text import painted_text
from svm_desktop.views.widgets.formula import FormulaView

# What a reader would take for a symbol, decided without the glossary: a Greek letter, a letter on
# its own, or capitals. "A" and "a" are words unless a sign follows, "s" is seconds, and
# an "e" after a digit is a part of the number. "S01" is a name.
_SYMBOL = re.compile(
    r"[Α-Ωα-ω‖∞]|(?<![A-Za-z'’])(?:[A-Z]{2,}|[b-rt-zB-HJ-Z]|[Aa](?= [=+]))(?![A-Za-z'’…])"
    r"(?<!\de)(?!-shaped|\d\d)"
)


def plain(markup):
    return QTextDocumentFragment.fromHtml(markup).toPlainText()


def hover(widget, words, within=""):
    """The tooltip that shows over `words`, where the widget paints them as a part of `within`."""
    painted = painted_text(widget)
    start = painted.text.index(words, painted.text.index(within))
    return hover_at(widget, painted.boxes(start, start + len(words))[0].center().toPoint())


def hover_at(widget, at):
    window = widget.window()
    QTest.mouseMove(window.windowHandle(), widget.mapTo(window, at))
    QToolTip.showText(at, "nothing")
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, at, widget.mapToGlobal(at)))
    shown = plain(QToolTip.text())
    QToolTip.hideText()
    return "" if shown == "nothing" else shown


def unexplained(app, seen):
    """`seen` holds each (symbol, phrase) that has been tried, and gains the new ones."""
    help_, faults = app.shell.feature(HoverHelp), []
    names = [*map(str, app.project.table.columns), *map(str, app.project.palette)]
    for widget in app.window.findChildren(QWidget):
        if not widget.isVisible() or isinstance(widget, QMenuBar):
            continue
        if isinstance(widget, FormulaView):
            tip = help_.explanation(widget, widget.rect().center())
            symbols = _SYMBOL.findall(" ".join(re.findall("<mi>(.*?)</mi>", _mathml(widget.latex))))
            faults += [f"{each} in {widget.latex}" for each in symbols if not _names(tip, each)]
        painted = painted_text(widget)
        for found in _SYMBOL.finditer(painted.text):
            phrase = painted.text[slice(*painted.phrase(found.start()))]
            key = (found[0], re.sub(r"[-−\d.]+", "", phrase))
            if key in seen or any(found[0] in name and name in phrase for name in names):
                continue
            seen.add(key)
            at = painted.boxes(*found.span())[0].center().toPoint()
            if not _names(help_.explanation(widget, at), found[0]):
                faults.append(f"{found[0]} in “{phrase[:80]}”")
    return faults


def _mathml(latex):
    return html.unescape(convert(latex))


def _names(explanation, symbol):
    """Whether an entry that it shows is for this symbol, or for a form that holds it, like u·v."""
    text = plain(explanation)
    forms = [form for e in glossary().entries if e.meaning in text for form in e.forms]
    return any(symbol in re.findall(r"[A-Z]{2,}|[a-z]{2,}|.", form) for form in forms)
