"""The canvas's background as probabilities. Until there are any, it shows the class regions."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
from PySide6.QtGui import QColor

from svm_desktop.analysis.picture.surface import Shading, Surface
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.wording import format_value, label_texts
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.maps import Colouring, ColourScale, MapStyle, shaded_regions
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import Theme, mix
from svm_desktop.workspace.probabilities import Probabilities

_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
_DEPTH = 0.5  # Of a class's colour where it is certain; the rows must still stand out.


class ProbabilityMap(MapStyle):
    """Of the class `label`. With none: the second of two classes, or the likeliest of many."""

    def __init__(self, probabilities: Probabilities, label: Hashable | None = None) -> None:
        self.title = "Probability" if label is None else f"P({format_value(label)})"
        self._probabilities, self._label = probabilities, label

    def shading(self, scene: Scene) -> Shading | None:
        model, code = scene.fit.model, self._code(scene)
        calibration = self._probabilities.nearest(model)
        if calibration is None:
            return None

        def measure(values: Floats, _: Ints) -> Floats:
            shares = calibration.probabilities(model.strategy, values)
            if code is not None:
                return shares[:, code]
            # One number carries both: twice the class's code, plus its probability.
            return 2 * shares.argmax(axis=1) + shares.max(axis=1)

        return Shading(measure, () if code is None else _LEVELS)

    def colour(self, scene: Scene, surface: Surface, theme: Theme) -> Colouring:
        if surface.shade is None:
            return super().colour(scene, surface, theme)
        model, code, base = scene.fit.model, self._code(scene), QColor(theme.base)
        deep = [mix(base, class_colour(index), _DEPTH) for index in scene.fit.class_colours]
        pending = ", not yet recalibrated" if model.calibration is None else ""
        if code is None:
            title = f"P of the likeliest class{pending}"
            scale = ColourScale(
                title, 1 / len(deep), 1, [base, mix(base, theme.muted, _DEPTH + 0.1)]
            )
            return Colouring(_by_certainty(surface.shade, base, deep), scale)
        tones = [deep[1 - code], base, deep[code]] if len(deep) == 2 else [base, deep[code]]
        scale = ColourScale(f"P({label_texts(model.classes)[code]}){pending}", 0, 1, tones)
        return Colouring(scale.paint(surface.shade), scale)

    def _code(self, scene: Scene) -> int | None:
        labels = scene.fit.model.classes.tolist()
        if self._label in labels:
            return labels.index(self._label)
        return 1 if len(labels) == 2 else None


def _by_certainty(shade: np.ndarray, base: QColor, deep: list[QColor]) -> np.ndarray:
    codes, share = np.divmod(shade, 2)
    return shaded_regions(codes, (share - 1 / len(deep)) / (1 - 1 / len(deep)), base, deep)
