"""The ways to colour the background. A feature adds its own MapStyle to `Canvas.maps`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from svm_desktop.analysis.picture.surface import Shading, Surface
from svm_desktop.contracts.wording import format_number
from svm_desktop.results.scene import Scene
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Theme, mix

_SHADES = 255


@dataclass(frozen=True)
class ColourScale:
    """What a colour bar shows: `colours` run evenly from `low` to `high`."""

    title: str
    low: float
    high: float
    colours: Sequence[QColor]

    @property
    def ticks(self) -> list[float]:
        """A few round values on the scale."""
        least = (self.high - self.low) / 6
        if not 1e-300 < least < math.inf:
            return []
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= least * 0.999)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [step * times for times in range(first, last + 1)]

    def paint(self, values: np.ndarray) -> np.ndarray:
        stops = np.array([colour.getRgb()[:3] for colour in self.colours])  # type: ignore[index]
        at = np.linspace(0, len(stops) - 1, _SHADES)
        ramp = np.column_stack([np.interp(at, np.arange(len(stops)), part) for part in stops.T])
        table = (ramp.round() @ [1 << 16, 1 << 8, 1]).astype(np.uint32) | 0xFF000000
        shades = (values - self.low) * ((_SHADES - 1) / (self.high - self.low)) + 0.5
        return table[np.nan_to_num(shades).clip(0, _SHADES - 1).astype(np.uint8)]


@dataclass(frozen=True, eq=False)
class Colouring:
    """`pixels` is 0xAARRGGBB in uint32, in the shape of the surface's arrays."""

    pixels: np.ndarray
    scale: ColourScale | None = None


class MapStyle:
    """The plain style: each class's region in a pale tint, deeper within the margin."""

    title = "Class regions"

    def shading(self, scene: Scene) -> Shading | None:
        """What else to work out for each cell. Its `measure` runs off the GUI thread."""
        return None

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        colours = [class_colour(index) for index in [*scene.fit.class_colours, -1]]
        pale = [mix(theme.base, colour, 0.2 if theme.dark else 0.15) for colour in colours]
        band = [mix(colour, theme.text, 0.075) for colour in pale]
        table = np.array([[a.rgb(), b.rgb()] for a, b in zip(pale, band, strict=True)], np.uint32)
        cells = surface.classes * 2
        if "margins" in scene.layers:
            cells += surface.in_margin
        return Colouring(table.ravel().take(cells))

    def level_text(self, level: float) -> str:
        """The label on one of the shading's lines."""
        return format_number(level)


class DecisionMap(MapStyle):
    title = "Decision values"

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        reach = float(f"{max(1.0, np.quantile(np.abs(surface.f[::4, ::4]), 0.98)):.2g}")
        if scene.machine is None:
            tones = [QColor(theme.base), mix(theme.base, theme.accent, 0.55)]
            scale = ColourScale("least f of the winning class", 0, reach, tones)
        else:
            positive, negative = scene.fit.model.strategy.sides[scene.machine]
            colour_indices = [*scene.fit.class_colours, -1]
            low, high = (
                mix(theme.base, class_colour(colour_indices[code]), 0.6)
                for code in (-1 if negative is None else negative, positive)
            )
            scale = ColourScale("decision value f", -reach, reach, [low, QColor(theme.base), high])
        return Colouring(scale.paint(surface.f), scale)


class NoMap(MapStyle):
    title = "No map"

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        banded = "margins" in scene.layers
        band = mix(theme.base, theme.text, 0.075 * banded)
        table = np.array([QColor(theme.base).rgb(), band.rgb()], dtype=np.uint32)
        return Colouring(table.take(surface.in_margin.view(np.uint8)))
