"""Uses any control at random.

Events enter at the window, as the system's do, so focus, grabs and modality all take their course.
"""

from collections import Counter
from random import Random

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QScrollArea,
    QTabBar,
)
from shiboken6 import isValid

from tests.monkey.controls import EXCLUDED_CONTROLS, name_of
from tests.monkey.files import MARKUP
from tests.workflows.driver import LEFT, PLAIN
from tests.workflows.events import pause

_ORDINARY = ("0.01", "0,5", "1", "2", "3", "5", "10", "40", "100")
_EXTREME = ("", " ", "0", "-1", "1e-300", "1e300", "-1e308", "inf", "nan", "1e-9", "1e12", "7.5")
_KEYS = ("Left", "Right", "Up", "Down", "Home", "End", "PgUp", "PgDown", "Space", "Return", "Esc")
_BUTTONS = (*[LEFT] * 8, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton)
_MODIFIERS = (*[PLAIN] * 6, Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier)


class RandomInput:
    """`log` says what was done; `used` counts it by name."""

    def __init__(self):
        self.random = Random(0)
        self.log = []
        self.used = Counter()

    def chance(self, share):
        return self.random.random() < share

    def pick(self, named):
        """One of (name, thing) pairs, favouring names that have come up least."""
        weights = [1 / (1 + self.used[name]) for name, _ in named]
        name, thing = self.random.choices(named, weights)[0]
        self.used[name] += 1
        self.log.append(name)
        return thing

    def use_one_of(self, controls):
        named = [
            (name_of(each), each) for each in controls if name_of(each) not in EXCLUDED_CONTROLS
        ]
        if named:
            self.use(self.pick(named))

    def use(self, control):
        _scroll_to(control)
        if isinstance(control, QAbstractButton):
            self.click(control, QPoint(min(8, control.width() // 2), control.height() // 2))
        elif isinstance(control, QComboBox):
            self.click(control, control.rect().center())
        elif isinstance(control, QTabBar):
            self.click(control, control.tabRect(self.random.randrange(control.count())).center())
        elif isinstance(control, QLineEdit | QAbstractSpinBox):
            control.setFocus()
            self.type()
        elif isinstance(control, QAbstractItemView) and self.chance(0.4):
            self.edit_cell(control)
        else:
            self.random.choice(
                [
                    self.click_or_scroll,
                    self.click_or_scroll,
                    self.drag,
                    self.drag,
                    self.press_navigation_keys,
                ]
            )(control)

    def random_point(self, control):
        area = control.viewport().geometry() if _scrolls(control) else control.rect()
        across, down = self.random.random(), self.random.random()
        return area.topLeft() + QPoint(int(across * area.width()), int(down * area.height()))

    def click(self, control, at, button=LEFT, modifiers=PLAIN, twice=False):
        window, at = control.window().windowHandle(), control.mapTo(control.window(), at)
        if control.window().rect().contains(at):
            (QTest.mouseDClick if twice else QTest.mouseClick)(window, button, modifiers, at)

    def click_or_scroll(self, control, at=None):
        at, window = at or self.random_point(control), control.window()
        QTest.mouseMove(window.windowHandle(), control.mapTo(window, at))
        if self.chance(0.2):
            self.wheel(control, at, self.random.choice([-10, -3, -1, 1, 3, 10]))
        else:
            button, modifiers = self.random.choice(_BUTTONS), self.random.choice(_MODIFIERS)
            self.click(control, at, button, modifiers, twice=self.chance(0.15))

    def wheel(self, control, at, notches):
        target = control.viewport() if _scrolls(control) else control
        turn = QPoint(0, 120 * notches)
        self.log.append(f"wheel {turn.y()}")
        places = QPointF(at), QPointF(control.mapToGlobal(at))
        still = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(target, QWheelEvent(*places, QPoint(), turn, *still))

    def drag(self, control, start=None, midway=None):
        """It may end outside the control. `midway` is called with the button still down."""
        top = control.window()
        stops = [
            start or self.random_point(control),
            *(self.random_point(control) for _ in range(3)),
        ]
        stops[-1] += QPoint(*self.random.choices([0, 0, 0, -300, 300], k=2))
        stops = [control.mapTo(top, at) for at in stops]
        window, button = top.windowHandle(), self.random.choice(_BUTTONS)
        modifiers = self.random.choice(_MODIFIERS)
        if not top.rect().contains(stops[0]):
            return
        self.log.append("drag")
        QTest.mousePress(window, button, modifiers, stops[0])
        for count, at in enumerate(stops[1:]):
            QTest.mouseMove(window, at)
            pause(0.004)
            if midway and count == 1:
                midway()
            if not isValid(window):
                return
        QTest.mouseRelease(window, button, modifiers, stops[-1])

    def press_navigation_keys(self, control):
        control.setFocus()
        for keys in self.random.choices(_KEYS, k=3):
            self.press(keys)

    def edit_cell(self, view):
        at = self.random_point(view)
        for _ in range(5):
            if not view.indexAt(at - view.viewport().pos()).flags() & Qt.ItemFlag.ItemIsEditable:
                at = self.random_point(view)
        self.click(view, at, twice=True)
        if isinstance(QApplication.focusWidget(), QLineEdit):
            self.type()

    def type(self, text=None, finish=True):
        """Over whatever the field with the keyboard holds. It may be left unfinished."""
        if text is None:
            text = self.random.choice(self.random.choice([_ORDINARY, _ORDINARY, _EXTREME, MARKUP]))
        field = QApplication.focusWidget()
        if isinstance(field, QLineEdit | QAbstractSpinBox) and _may_take_keys(field):
            self.log.append(f"type {text!r}")
            field.selectAll()
            QTest.keyClick(field, Qt.Key.Key_Backspace)
            for letter in text:
                QTest.sendKeyEvent(QTest.KeyAction.Click, field, Qt.Key.Key_unknown, letter, PLAIN)
            for keys in self.random.choice([*[["Return"]] * 5, ["Tab"], ["Esc"], []]) * finish:
                self.press(keys)

    def press(self, keys):
        target = QApplication.focusWidget() or QApplication.activeWindow()
        if target is not None and _may_take_keys(target):
            self.log.append(f"press {keys}")
            QTest.keySequence(target.window().windowHandle(), QKeySequence(keys))


def _may_take_keys(widget):
    """Not a file dialog, which could write anywhere, nor a text with links, nor an address."""
    has_links = widget.inherits("QTextBrowser") or widget.inherits("QLabel")
    in_file_dialog = isinstance(widget.window(), QFileDialog)
    return not (has_links or in_file_dialog or name_of(widget) in EXCLUDED_CONTROLS)


def _scrolls(control):
    return isinstance(control, QAbstractScrollArea)


def _scroll_to(control):
    holder = control
    while (holder := holder.parentWidget()) is not None:
        if isinstance(holder, QScrollArea):
            holder.ensureWidgetVisible(control)
