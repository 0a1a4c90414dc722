"""The light and dark themes, and the size of text."""

from __future__ import annotations

from dataclasses import dataclass

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QToolTip

from svm_desktop.views.widget_scale import scale_widgets


@dataclass(frozen=True)
class Theme:
    """As in QPalette, `base` is behind plots and fields. `text` also colours lines."""

    dark: bool
    window: str
    base: str
    text: str
    muted: str
    border: str
    accent: str
    warning: str
    danger: str


LIGHT = Theme(
    False, "#f4f5f7", "#ffffff", "#1d232b", "#626b77", "#d3d7de", "#1f6fd0", "#a86400", "#c4132f"
)
DARK = Theme(
    True, "#25282e", "#17191d", "#e8eaed", "#9ba3af", "#41464f", "#4c96f0", "#f0b34c", "#ff6378"
)

COLOUR_SCHEMES = {"system": "Same as the system", "light": "Light", "dark": "Dark"}


def mix(base: str | QColor, tint: str | QColor, share: float) -> QColor:
    """`base` with `share` of `tint` in it."""
    one, other = QColor(base), QColor(tint)
    pairs = [(one.red(), other.red()), (one.green(), other.green()), (one.blue(), other.blue())]
    red, green, blue = (round(a + (b - a) * share) for a, b in pairs)
    return QColor(red, green, blue)


class Appearance(QObject):
    """Whatever paints itself reads `theme` and listens to `changed`.

    `scale` is the size of text, lines and markers, as a multiple of the usual. Widgets and plots
    follow it by themselves; `scale_changed` is for whoever keeps a size in pixels elsewhere.
    A large plot may be magnified by `plot_boost` more.
    """

    changed = Signal()
    scale_changed = Signal()
    plot_boost = 1.0

    def __init__(self, colour_scheme: str = "system") -> None:
        super().__init__()
        self.colour_scheme = colour_scheme if colour_scheme in COLOUR_SCHEMES else "system"
        self.theme = LIGHT
        self.scale = 1.0
        scale_widgets(self.scale)
        if QApplication.style().name() != "fusion":
            QApplication.setStyle("Fusion")
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def set_colour_scheme(self, colour_scheme: str) -> None:
        self.colour_scheme = colour_scheme
        self._apply()

    def set_scale(self, scale: float, plot_boost: float = 1.0) -> None:
        if (scale, plot_boost) != (self.scale, self.plot_boost):
            self.scale, self.plot_boost = scale, plot_boost
            scale_widgets(scale)
            self._set_palettes()  # A new style forgets them.
            self.scale_changed.emit()

    def set_plot_theme(self, theme: Theme) -> None:
        """Repaint plots, but not widgets, in another theme: exported figures are light."""
        if theme != self.theme:
            self.theme = theme
            self.changed.emit()

    def icon(self, name: str) -> QIcon:
        """A Material Design icon, by its name in qtawesome's `mdi6` set."""
        theme = self.theme
        return qtawesome.icon(f"mdi6.{name}", color=theme.text, color_disabled=theme.border)

    def _apply(self) -> None:
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_dark if self.colour_scheme == "system" else self.colour_scheme == "dark"
        self.theme = DARK if dark else LIGHT
        self._set_palettes()
        self.changed.emit()

    def _set_palettes(self) -> None:
        palette = _palette(self.theme)
        QApplication.setPalette(palette)
        QToolTip.setPalette(palette)
        if self.theme.dark:
            _lighten_small_controls(palette, self.theme)


class PaperAppearance(Appearance):
    """For plots that are made only to be exported: light and unscaled, whatever the window is."""

    def __init__(self) -> None:
        QObject.__init__(self)
        self.theme, self.scale = LIGHT, 1.0


def _lighten_small_controls(palette: QPalette, theme: Theme) -> None:
    """Fusion outlines a box in a darker Window, and fills a scroll bar's handle with Button.

    It takes a grid's lines from Window too, so of the tables only ListView, with none, is changed.
    """
    outline, handle = QPalette.ColorRole.Window, QPalette.ColorRole.Button
    for kind in ("QCheckBox", "QRadioButton", "QListView", "ListView", "QScrollBar"):
        own = QPalette(palette)
        if kind == "QScrollBar":
            own.setColor(handle, mix(theme.window, theme.muted, 0.4))
        else:
            own.setColor(outline, mix(theme.window, theme.muted, 0.85))
        QApplication.setPalette(own, kind)  # type: ignore[arg-type]


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    button = mix(theme.window, "white", 0.07 if theme.dark else 0.6)
    # Fusion's outlines are dark, so in the dark a field shows only by being lighter.
    field = mix(theme.window, "white", 0.06) if theme.dark else QColor(theme.base)
    palette = QPalette(button, QColor(theme.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    colours: dict[QPalette.ColorRole, str | QColor] = {
        **dict.fromkeys(texts, theme.text),
        **dict.fromkeys((role.Base, role.ToolTipBase), field),
        **dict.fromkeys((role.Highlight, role.Accent, role.Link), theme.accent),
        role.AlternateBase: mix(field, theme.window, 0.6),
        role.PlaceholderText: theme.muted,
        role.HighlightedText: theme.base,
        role.Mid: theme.border,
    }
    for name, colour in colours.items():
        palette.setColor(name, QColor(colour))
    for name in (*texts, role.PlaceholderText):
        palette.setColor(QPalette.ColorGroup.Disabled, name, mix(theme.window, theme.text, 0.38))
    return palette
