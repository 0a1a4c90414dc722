"""The address of a cluster. It is in view whenever searches may go to one, and only then."""

from __future__ import annotations

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QWidget

from svm_desktop.views.widgets.buttons import push_button
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import describe, plain_label


class ClusterBar(QWidget):
    """`switch` is the menu's entry."""

    def __init__(self) -> None:
        super().__init__()
        self.switch = QAction("Search on a cl&uster", self, checkable=True)
        self.switch.setStatusTip("Run searches on a Dask cluster, not on this computer.")
        self.address = QLineEdit(placeholderText="tcp://host:8786")
        describe(
            self.address, "Scheduler address", "Your data is sent to the cluster at this address."
        )
        caption = plain_label("Send the data to", muted=True)
        leave = push_button("Use this computer", "Stop using the cluster.", self.switch.toggle)
        hbox(caption, self.address, leave, parent=self, grow=self.address, margins=(8, 0, 8, 4))
        self.switch.toggled.connect(self.setVisible)
        self.hide()

    @property
    def scheduler(self) -> str | None:
        return (self.address.text().strip() or None) if self.switch.isChecked() else None
