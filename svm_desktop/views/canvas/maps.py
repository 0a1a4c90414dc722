"""The ways to colour the background. A feature adds its own MapStyle to `Canvas.maps`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from svm_desktop.analysis.picture.contours import round_values
from svm_desktop.analysis.picture.surface import Shading, Surface
from svm_desktop.contracts.parameters import TASKS
from svm_desktop.contracts.wording import typeset_number
from svm_desktop.results.row_labels import normal_colour, target_span
from svm_desktop.results.scene import RegressionScene, Scene
from svm_desktop.views.canvas.sprites import region_tints
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Theme, mix

_SHADES = 255
# Viridis, less the two ends that would vanish on a dark or a light background.
NUMBER_COLOURS = tuple(map(QColor, ("#5b3a9e", "#3b62a8", "#21918c", "#4ec36b", "#dfcf1b")))
_PREDICTION_DEPTH = 0.4  # Of a row's colour, so that the rows still stand out.
_REGION_STOPS = 64


@dataclass(frozen=True)
class ColourScale:
    """What a colour bar shows: `colours` run evenly from `low` to `high`.

    `tints` are their paler forms, where a map shares the scale with the rows.
    """

    title: str
    low: float
    high: float
    colours: Sequence[QColor]
    tints: Sequence[QColor] = ()

    @property
    def ticks(self) -> list[float]:
        """A few round values on the scale."""
        return round_values(self.low, self.high, 6)

    def share_of(self, value: float) -> float:
        """How far up the bar a value stands."""
        return (value - self.low) / (self.high - self.low)

    def paint(self, values: np.ndarray) -> np.ndarray:
        stops = np.array([colour.getRgb()[:3] for colour in self.colours])  # type: ignore[index]
        at = np.linspace(0, len(stops) - 1, _SHADES)
        ramp = np.column_stack([np.interp(at, np.arange(len(stops)), part) for part in stops.T])
        table = (ramp.round() @ [1 << 16, 1 << 8, 1]).astype(np.uint32) | 0xFF000000
        shades = (values - self.low) * ((_SHADES - 1) / (self.high - self.low or 1)) + 0.5
        np.fmin(np.fmax(shades, 0, out=shades), _SHADES - 1, out=shades)  # NaN becomes 0.
        return table.take(shades.astype(np.uint8))


@dataclass(frozen=True, eq=False)
class Colouring:
    """`pixels` is 0xAARRGGBB in uint32, in the shape of the surface's arrays.

    `banded` says that they set the margin or the tube apart.
    """

    pixels: np.ndarray
    scale: ColourScale | None = None
    banded: bool = False


class MapStyle:
    """The plain style: each class's region in its tint, paler within the margin."""

    title = "Class regions"
    tasks: tuple[str, ...] = ("classification",)

    def shading(self, scene: Scene) -> Shading | None:
        """What else to work out for each cell. Its `measure` runs off the GUI thread."""
        return None

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        banded = "margins" in scene.layers
        return Colouring(
            class_regions(surface, scene.fit.class_colours, theme, banded), None, banded
        )

    def level_text(self, level: float) -> str:
        """The label on one of the shading's lines."""
        return typeset_number(level)


def class_regions(
    surface: Surface, class_colours: Iterable[int], theme: Theme, banded: bool
) -> np.ndarray:
    tints = [tint for at in (*class_colours, -1) for tint in region_tints(class_colour(at), theme)]
    cells = surface.classes * 2
    if banded:
        cells += surface.in_margin
    return np.array([tint.rgb() for tint in tints], np.uint32).take(cells)


class DecisionMap(MapStyle):
    title = "Decision values"

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        reach = float(f"{max(1.0, np.quantile(np.abs(surface.f[::4, ::4]), 0.98)):.2g}")
        deep = [mix(theme.base, class_colour(at), 0.6) for at in (*scene.fit.class_colours, -1)]
        base, grey = QColor(theme.base), deep[-1]
        if scene.machine is None:
            scale = ColourScale("least f of the winning class", 0, reach, [base, grey])
            return Colouring(shaded_regions(surface.classes, surface.f / reach, base, deep), scale)
        positive, negative = scene.fit.model.strategy.sides[scene.machine]
        tones = [grey if negative is None else deep[negative], base, deep[positive]]
        scale = ColourScale("decision value f", -reach, reach, tones)
        return Colouring(scale.paint(surface.f), scale)


def shaded_regions(
    codes: np.ndarray, depths: np.ndarray, base: QColor, deep: Sequence[QColor]
) -> np.ndarray:
    """Each cell runs from `base` at depth 0 to its class's `deep` colour at depth 1."""
    steps = np.linspace(0, 1, _REGION_STOPS)
    tints = np.array([ColourScale("", 0, 1, [base, colour]).paint(steps) for colour in deep])
    stops = np.rint(np.fmin(np.fmax(depths, 0), 1) * (_REGION_STOPS - 1))  # NaN becomes 0.
    return tints[codes.astype(np.intp), stops.astype(np.intp)]


class PredictionMap(MapStyle):
    title = "Prediction"
    tasks = ("regression",)

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        if scene.has_band:
            return _tube(scene, surface, theme)
        project = scene.fit.project
        scale = prediction_scale(f"predicted {project.roles.label}", target_span(project), theme)
        return Colouring(scale.paint(surface.f), scale)


def prediction_scale(title: str, span: tuple[float, float], theme: Theme) -> ColourScale:
    tints = [mix(theme.base, colour, _PREDICTION_DEPTH) for colour in NUMBER_COLOURS]
    return ColourScale(title, *span, tints)


class RegionMap(MapStyle):
    title = "Normal region"
    tasks = ("novelty",)

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        return region_colouring(surface.f, normal_colour(scene.fit.project) or 0, theme)


def region_colouring(f: np.ndarray, colour_index: int, theme: Theme) -> Colouring:
    """Inside is a class's colour and outside is grey. Each deepens away from the boundary."""
    low, high = min(float(f.min()), 0.0), max(float(f.max()), 0.0)
    depths, colour = np.linspace(0, 1, _REGION_STOPS // 2).tolist(), class_colour(colour_index)
    outside = [mix(theme.base, theme.muted, 0.2 * depth) for depth in reversed(depths)]
    inside = [mix(theme.base, colour, 0.14 + 0.34 * depth) for depth in depths]

    def paint(values: np.ndarray) -> np.ndarray:
        shares = values / np.where(values > 0, high, -low or 1.0)
        return ColourScale("", -1, 1, outside + inside).paint(shares)

    stops = list(map(QColor, paint(np.linspace(low, high, _REGION_STOPS)).tolist()))
    return Colouring(paint(f), ColourScale("decision value f", low, high, stops))


class NoMap(MapStyle):
    title = "No map"
    tasks = tuple(TASKS)

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        return _tube(scene, surface, theme)


def standard_maps() -> dict[str, MapStyle]:
    """The first that serves a task is its default."""
    return {
        "regions": MapStyle(),
        "prediction": PredictionMap(),
        "normal": RegionMap(),
        "decision": DecisionMap(),
        "none": NoMap(),
    }


def maps_for(task: str, maps: Mapping[str, MapStyle]) -> dict[str, MapStyle]:
    return {name: style for name, style in maps.items() if task in style.tasks}


def default_map(task: str) -> MapStyle:
    return next(iter(maps_for(task, standard_maps()).values()))


def _tube(scene: Scene, surface: Surface, theme: Theme) -> Colouring:
    """Around a curve, on a bare background."""
    banded = isinstance(scene, RegressionScene) and scene.has_band and "margins" in scene.layers
    tints = [QColor(theme.base), mix(theme.base, class_colour(0), 0.2 * banded)]
    table = np.array([tint.rgb() for tint in tints], np.uint32)
    return Colouring(table.take(surface.in_margin.view(np.uint8)), banded=banded)
