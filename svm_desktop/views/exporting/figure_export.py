"""Exporting or copying a plot, with a dialog for its size, format and titles, and a preview."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QGridLayout, QLabel, QLineEdit, QWidget

from svm_desktop.contracts.errors import InputError
from svm_desktop.results.captions import caption
from svm_desktop.views.canvas.canvas import Canvas
from svm_desktop.views.exporting.capture import capture, plot_name, plots_in
from svm_desktop.views.exporting.drawing import Drawing
from svm_desktop.views.exporting.figure_formats import (
    MM_PER_INCH,
    PageSetup,
    as_image,
    painted,
    write_figure,
)
from svm_desktop.views.exporting.panels import PanelFigure
from svm_desktop.views.exporting.titles import TITLE_FIELDS, own_titles
from svm_desktop.views.shell.exporter import Exporter
from svm_desktop.views.spectra.spectrum_plot import SpectrumPlot
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.buttons import export_buttons, push_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.number_field import NumberField
from svm_desktop.views.widgets.text import describe, plain_label

_PREFERENCE_KEY = "figure"
CLIPBOARD = "clipboard"
FORMAT_TITLES = {"png": "PNG image", "pdf": "PDF, for print", "svg": "SVG, for editing"}
_PRESETS = {
    (170.0, 115.0, 8.0): "Page width",
    (85.0, 75.0, 7.0): "One column",
    (254.0, 143.0, 14.0): "Slide",
}
_FIELDS = {
    "width": ("Width", "The figure's width.", ""),
    "height": ("Height", "The figure's height.", ""),
    "text": ("Text size", "The size of the labels on paper. Marks and lines go with it.", "pt"),
    "dpi": ("Resolution", "Dots per inch of a PNG or a copy. Journals ask for 300 or more.", "dpi"),
}
_SIDES = ("width", "height")
_LONGEST_TITLE = 200
_TYPING_PAUSE_MS = 300


class FigureExporter(QObject):
    """The last size and format are remembered, so that a paper's figures match."""

    def __init__(self, exporter: Exporter) -> None:
        super().__init__(exporter)
        self._exporter, self._shell = exporter, exporter.shell
        self._copying = self._shell.workspace.jobs.slot(
            done=self._put_on_clipboard, failed=self._shell.notices.problem
        )

    def export(self) -> None:
        if plots := self._plots():
            self.export_one_of(plots)

    def export_one_of(self, plots: Sequence[QWidget]) -> None:
        shell, (setup, file_format) = self._shell, self._remembered()
        dialog = FigureDialog(shell.window, plots, setup, file_format, shell.appearance)
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return
        drawing, setup, copied = dialog.drawing, dialog.setup, dialog.file_format == CLIPBOARD
        file_format = file_format if copied else dialog.file_format
        shell.preferences.setValue(
            _PREFERENCE_KEY, " ".join([file_format, *map(str, astuple(setup))])
        )
        if copied:
            self._copy(drawing, setup)
        elif path := self._exporter.destination(
            file_format.upper(), f"{plot_name(dialog.plot).lower()}.{file_format}"
        ):
            # A name typed with another format's suffix gets that format.
            typed = path.suffix[1:].lower()
            file_format = typed if typed in FORMAT_TITLES else file_format
            self._exporter.run(
                lambda progress: write_figure(drawing, setup, file_format, path, progress)
            )

    def copy(self) -> None:
        if plots := self._plots():
            setup, _ = self._remembered()
            self._copy(capture(plots[0], setup, self._shell.appearance), setup)

    def _plots(self) -> list[QWidget]:
        """The plot under the pointer or with the keyboard comes first."""
        plots = plots_in(self._shell.window)
        if not plots:
            self._shell.notices.problem("No plot is in view; go to a page that shows one.")
        return sorted(plots, key=lambda plot: (not plot.underMouse(), not plot.hasFocus()))

    def _remembered(self) -> tuple[PageSetup, str]:
        name, *numbers = str(self._shell.preferences.value(_PREFERENCE_KEY, "png")).split(" ")
        try:
            return PageSetup(*map(float, numbers)), name if name in FORMAT_TITLES else "png"
        except (TypeError, ValueError):
            return PageSetup(), "png"

    def _copy(self, drawing: Drawing, setup: PageSetup) -> None:
        self._copying.start(
            lambda progress: (drawing.title, as_image(drawing, setup, progress)), "Copying"
        )

    def _put_on_clipboard(self, copied: tuple[str, QImage]) -> None:
        title, image = copied
        QGuiApplication.clipboard().setImage(image)
        self._shell.notices.show_message(
            f"Copied “{title}”, {image.width():,} × {image.height():,} pixels."
        )


class FigureDialog(QDialog):
    """Once accepted, `drawing` goes on `setup` in the format `file_format`, or to the CLIPBOARD."""

    def __init__(
        self,
        parent: QWidget,
        plots: Sequence[QWidget],
        setup: PageSetup,
        file_format: str,
        appearance: Appearance,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self.setup, self.file_format = setup, file_format
        self._appearance, self._unfinished = appearance, False
        self._plot = ComboBox("Plot", "Any plot in view.", [(p, plot_name(p)) for p in plots], 16)
        self._format = ComboBox(
            "Format", "PDF and SVG stay sharp at any size.", FORMAT_TITLES.items()
        )
        self._preset = ComboBox("Size", "Usual sizes.", [*_PRESETS.items(), (None, "Your own")])
        units = [(unit, unit) for unit in ("mm", "inches", "pixels")]
        self._unit = ComboBox("Unit", "The unit of the width and the height.", units, letters=4)
        self._fields = {name: NumberField(title, tip) for name, (title, tip, _) in _FIELDS.items()}
        self._titles = {name: QLineEdit(maxLength=_LONGEST_TITLE) for name in TITLE_FIELDS}
        self._typed: dict[QWidget, dict[str, str]] = {plot: {} for plot in plots}
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self._redraw)
        self._form = QFormLayout()
        self._note = plain_label(wrap=True)
        self._preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._caption = plain_label(muted=True, wrap=True)
        self._lay_out()
        self._format.set_value(file_format)
        self._plot.chosen.connect(self._redraw)
        self._format.chosen.connect(self._take_format)
        self._preset.chosen.connect(self._take_preset)
        self._unit.chosen.connect(self._show_setup)
        for name, field in self._fields.items():
            field.entered.connect(partial(self._take_number, name))
            field.refused.connect(self._refuse)
        for name, line in self._titles.items():
            line.textEdited.connect(partial(self._take_title, name))
        for plot in plots:
            if isinstance(plot, Canvas):
                plot.renderer.rendering_changed.connect(self._sharpen)
            elif isinstance(plot, SpectrumPlot):
                plot.drawn.connect(self._sharpen)
        self._redraw()

    @property
    def plot(self) -> QWidget:
        return self._plot.value

    def accept(self) -> None:
        if self._typing.isActive():
            self._redraw()
        try:
            if self.file_format in ("png", CLIPBOARD):
                self.setup.check_pixels()
        except InputError as error:
            self.file_format = self._format.value
            self._refuse(error)
        else:
            super().accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In a field, Return shows the entry's effect and does not yet export."""
        is_return = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_return and isinstance(self.focusWidget(), QLineEdit)):
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        line = self.fontMetrics().height()
        self._preview.setFixedSize(37 * line, 25 * line)
        self._preview.setAccessibleName("Preview")
        self._caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        describe(self._caption, "Caption", "Words for the figure's caption; select them to copy.")
        self._caption.setMinimumHeight(3 * line + 4)
        form = self._form
        form.setSpacing(line // 2)
        for title, box in (
            ("&Plot", self._plot),
            ("&Format", self._format),
            ("&Size", self._preset),
        ):
            form.addRow(title, box)
        for name, (title, _, unit) in _FIELDS.items():
            after = self._unit if name == "width" else plain_label(unit)
            form.addRow(title, hbox(self._fields[name], after, grow=after))
        for name, (title, tip) in TITLE_FIELDS.items():
            describe(self._titles[name], title, f"{tip} The window's own plot does not change.")
            self._titles[name].setPlaceholderText("none")
            form.addRow(title, self._titles[name])
        form.addRow(self._note)
        copy = push_button("Copy", "Put the figure on the clipboard as an image.", self._copy)
        layout = QGridLayout(self)
        layout.setHorizontalSpacing(line)
        layout.addLayout(form, 0, 0, 2, 1)
        layout.addWidget(self._preview, 0, 1)
        layout.addWidget(self._caption, 1, 1)
        layout.addWidget(export_buttons(self, copy), 2, 0, 1, 2)

    @property
    def _mm_per_unit(self) -> float:
        per_inch = {"mm": MM_PER_INCH, "inches": 1.0, "pixels": self.setup.dpi}
        return MM_PER_INCH / per_inch[self._unit.value]

    def _take_format(self, file_format: str) -> None:
        self.file_format = file_format
        self._show_setup()

    def _take_preset(self, size: tuple[float, float, float] | None) -> None:
        if size is not None:
            self.setup = PageSetup(*size, self.setup.dpi)
            self._redraw()

    def _take_number(self, name: str, value: float) -> None:
        changes = {name: value * self._mm_per_unit if name in _SIDES else value}
        if name == "dpi" and self._unit.value == "pixels" and value > 0:
            changes |= {side: getattr(self.setup, side) * self.setup.dpi / value for side in _SIDES}
        try:
            self.setup = replace(self.setup, **changes)
        except InputError as error:
            self._refuse(error)
        else:
            self._redraw()

    def _take_title(self, name: str, text: str) -> None:
        self._typed[self.plot][name] = text
        self._typing.start()

    def _show_titles(self) -> None:
        titles = own_titles(self.plot) | self._typed[self.plot]
        for name, line in self._titles.items():
            self._form.setRowVisible(line, name in titles)
            if line.text() != titles.get(name, ""):
                line.setText(titles.get(name, ""))
                line.setCursorPosition(0)

    def _refuse(self, error: InputError) -> None:
        self._note.setText(str(error))

    def _copy(self) -> None:
        self.file_format = CLIPBOARD
        self.accept()

    def _sharpen(self) -> None:
        """The dialog may have opened on a model still training, or on its coarse first picture."""
        if self._unfinished and self.isVisible():
            self._redraw()

    def _redraw(self) -> None:
        plot = self.plot
        self._typing.stop()
        self._show_titles()
        if isinstance(plot, PanelFigure):
            self.drawing = plot.record(self.setup, self._typed[plot])
        else:
            self.drawing = capture(plot, self.setup, self._appearance, self._typed[plot])
        self._unfinished = isinstance(plot, Canvas) and (plot.renderer.busy or plot.source.busy)
        text = getattr(plot, "caption", "")
        if isinstance(plot, Canvas) and plot.shown:
            halos = " Selected rows have a halo." if len(plot.workspace.selection) else ""
            text = caption(plot.shown) + halos
        elif isinstance(plot, SpectrumPlot):
            self._unfinished = plot.busy
        self._caption.setText(text)
        density = self.devicePixelRatioF()
        room = self._preview.size().toSizeF() * density
        size = self.setup.millimetres.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        preview = QPixmap.fromImage(painted(self.drawing, size.toSize()))
        preview.setDevicePixelRatio(density)
        self._preview.setPixmap(preview)
        self._show_setup()

    def _show_setup(self) -> None:
        setup = self.setup
        for name, field in self._fields.items():
            field.set_value(getattr(setup, name) / (self._mm_per_unit if name in _SIDES else 1))
        size = (setup.width, setup.height, setup.text)
        self._preset.set_value(size if size in _PRESETS else None)
        pixels = f"{setup.pixels.width():,} × {setup.pixels.height():,} pixels."
        self._note.setText(
            pixels if self.file_format == "png" else "Lines, marks and text stay sharp."
        )
