"""Answers whatever menu, list or dialog comes up, even while the click that opened it waits."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPushButton,
)
from shiboken6 import isValid

from tests.monkey.controls import controls_in, entries_of, name_of, title_of
from tests.workflows.driver import LEFT, PLAIN
from tests.workflows.events import pause


def active_popup_or_dialog():
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()


class DialogResponder(QObject):
    """Files are read from `files` and written in `folder`, and nowhere else."""

    def __init__(self, user, folder, files):
        super().__init__()
        self._user, self._folder, self._files = user, folder, files
        self._pending = []
        self.timer = QTimer(self, interval=5)
        self.timer.timeout.connect(self._poll)

    def any_file(self):
        choice = self._user.random.choice
        saved = sorted(self._folder.glob("out *.svmproj"))
        written = sorted(self._folder.glob("out *"))
        return choice(
            choice([self._files] * 5 + [saved or self._files] * 2 + [written or self._files])
        )

    def _poll(self):
        front = active_popup_or_dialog()
        if front is not None and front not in self._pending:
            self._pending.append(front)
            # From a timer of its own, since an answer may open the next dialog.
            QTimer.singleShot(0, lambda: self._respond(front))

    def _respond(self, front):
        try:
            if not isValid(front) or front is not active_popup_or_dialog():
                return
            if isinstance(front, QMenu):
                self._choose_entry(front)
            elif front is QApplication.activePopupWidget():
                self._choose_item(front)
            elif isinstance(front, QFileDialog):
                self._name_file(front)
            else:
                self._fill_in(front)
        finally:
            self._pending.remove(front)

    def _choose_entry(self, menu):
        named = [(title_of(entry), entry) for entry in entries_of(menu)]
        if not named or self._user.chance(0.15):
            menu.close()
        else:
            click_entry(menu, self._user.pick(named))

    def _choose_item(self, popup):
        view = popup if isinstance(popup, QAbstractItemView) else popup.findChild(QAbstractItemView)
        if view is not None and view.model().rowCount():
            index = view.model().index(self._user.random.randrange(view.model().rowCount()), 0)
            self._user.log.append(f"choose {index.data()!r}")
            view.setCurrentIndex(index)
            QTest.keyClick(view, Qt.Key.Key_Return)
        if isValid(popup):
            popup.close()

    def _name_file(self, dialog):
        user = self._user
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self._folder / f"out {user.random.randrange(4)}"
        else:
            path = self.any_file()
        if user.chance(0.9):
            user.log.append(f"name {path.name!r}")
            field = dialog.findChild(QLineEdit, "fileNameEdit")
            field.setText(str(path))
            QTest.keyClick(field, Qt.Key.Key_Return)
        if dialog.isVisible():
            dialog.reject()

    def _fill_in(self, dialog):
        user = self._user

        def is_open():
            return isValid(dialog) and dialog.isVisible()

        for _ in range(user.random.randrange(5)):
            if is_open():
                user.use_one_of(c for c in controls_in(dialog) if not isinstance(c, QPushButton))
                pause(0.01)
            while is_open() and active_popup_or_dialog() is not dialog:
                pause(0.005)
        if is_open():
            buttons = [each for each in controls_in(dialog) if isinstance(each, QPushButton)]
            buttons += [each for each in buttons if each.isDefault()]
            if buttons and user.chance(0.9):
                QTest.mouseClick(user.pick([(name_of(each), each) for each in buttons]), LEFT)
            else:
                dialog.close()


def click_entry(menu, entry):
    menu.setActiveAction(entry)
    if menu.isVisible() and menu.activeAction() is entry:
        QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(entry).center())
