"""The size of a figure on paper, and a Drawing as PNG, SVG or PDF of that size."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.export.outcome import ExportResult
from svm_desktop.views.exporting.drawing import Drawing

MM_PER_INCH = 25.4
SIDES_MM = (10, 2000)
RESOLUTIONS = (30, 2400)
TEXT_POINTS = (4, 72)
MOST_PIXELS = 100_000_000
_SVG_DOTS_PER_MM = 10


@dataclass(frozen=True)
class PageSetup:
    """Width and height in millimetres, text in points; `dpi` matters to PNG alone."""

    width: float = 170.0
    height: float = 115.0
    text: float = 8.0
    dpi: float = 300.0

    def __post_init__(self) -> None:
        limits = [
            ("width", self.width, SIDES_MM, "mm"),
            ("height", self.height, SIDES_MM, "mm"),
            ("text size", self.text, TEXT_POINTS, "pt"),
            ("resolution", self.dpi, RESOLUTIONS, "dpi"),
        ]
        for name, value, (least, most), unit in limits:
            if not least <= value <= most:
                raise InputError(f"The {name} must be from {least} to {most:,} {unit}.")

    @property
    def millimetres(self) -> QSizeF:
        return QSizeF(self.width, self.height)

    @property
    def pixels(self) -> QSize:
        return (self.millimetres * (self.dpi / MM_PER_INCH)).toSize()

    def check_pixels(self) -> None:
        if self.pixels.width() * self.pixels.height() > MOST_PIXELS:
            raise InputError(
                f"{self.pixels.width():,} × {self.pixels.height():,} pixels are past the limit of "
                f"{MOST_PIXELS // 10**6} million; lower the resolution, or choose PDF or SVG."
            )


def painted(drawing: Drawing, pixels: QSize, progress: Progress = SILENT) -> QImage:
    image = QImage(pixels, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        drawing.paint(painter, QSizeF(pixels), progress)
    return image


def as_image(drawing: Drawing, setup: PageSetup, progress: Progress = SILENT) -> QImage:
    setup.check_pixels()
    image = painted(drawing, setup.pixels, progress)
    dots_per_metre = round(setup.dpi / MM_PER_INCH * 1000)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    return image


def _write_png(drawing: Drawing, setup: PageSetup, target: QBuffer, progress: Progress) -> None:
    if not as_image(drawing, setup, progress).save(target, "PNG"):  # type: ignore[call-overload]
        raise MemoryError


def _write_svg(drawing: Drawing, setup: PageSetup, target: QBuffer, progress: Progress) -> None:
    size = (setup.millimetres * _SVG_DOTS_PER_MM).toSize()
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The default version cannot clip.
    svg.setOutputDevice(target)
    svg.setResolution(round(_SVG_DOTS_PER_MM * MM_PER_INCH))
    svg.setSize(size)
    svg.setViewBox(QRectF(0, 0, size.width(), size.height()))
    svg.setTitle(drawing.title)
    with QPainter(svg) as painter:
        drawing.paint(painter, QSizeF(size), progress)


def _write_pdf(drawing: Drawing, setup: PageSetup, target: QBuffer, progress: Progress) -> None:
    pdf = QPdfWriter(target)
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    pdf.setPageSize(QPageSize(setup.millimetres, QPageSize.Unit.Millimeter, "", exactly))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(drawing.title)
    pdf.setCreator("SVM Desktop")
    with QPainter(pdf) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        drawing.paint(painter, QSizeF(pdf.width(), pdf.height()), progress)


FORMATS: dict[str, Callable[[Drawing, PageSetup, QBuffer, Progress], None]] = {
    "png": _write_png,
    "svg": _write_svg,
    "pdf": _write_pdf,
}


def figure_bytes(
    drawing: Drawing, setup: PageSetup, file_format: str, progress: Progress = SILENT
) -> bytes:
    """In memory, since Qt's writers do not report a file that they fail to write."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    FORMATS[file_format](drawing, setup, buffer, progress)
    return bytes(buffer.data().data())


def write_figure(
    drawing: Drawing, setup: PageSetup, file_format: str, path: Path, progress: Progress = SILENT
) -> ExportResult:
    content = figure_bytes(drawing, setup, file_format, progress)
    progress.check()
    with atomic_write(path) as file:
        file.write(content)
    return ExportResult((path,))
