"""A small SVG drawing of points, curves and models, in the light theme's colours."""

import contourpy
import numpy as np

from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.theme import LIGHT

WIDTH, HEIGHT = 160, 90


def colour(code):
    return class_colour(int(code)).name()


class Sketch:
    """`across` and `up` are the ranges that fill the picture. Sizes are in its pixels."""

    def __init__(self, across=(-2, 2), up=(-1.125, 1.125)):
        self.across, self.up, self._parts = across, up, []

    def pixels(self, points):
        (left, right), (low, high) = self.across, self.up
        shares = (np.reshape(points, (-1, 2)) - [left, high]) / [right - left, low - high]
        return shares * [WIDTH, HEIGHT]

    def line(self, points, stroke=LIGHT.text, width=1.5, dashed=False, opacity=1):
        style = {"stroke_dasharray": "3 2.5"} if dashed else {"stroke_linecap": "round"}
        style |= {"stroke": stroke, "stroke_width": width, "stroke_opacity": opacity}
        self._add("path", d=self._path(points), fill="none", stroke_linejoin="round", **style)

    def curve(self, x, y, *style, **more):
        self.line(np.column_stack([x, y]), *style, **more)

    def area(self, outlines, fill, opacity):
        path = "".join(f"{self._path(outline)}Z" for outline in outlines)
        self._add("path", d=path, fill=fill, fill_opacity=round(opacity, 2), fill_rule="evenodd")

    def box(self, left, low, right, high, fill, opacity=1):
        self.area([[(left, low), (right, low), (right, high), (left, high)]], fill, opacity)

    def points(self, points, codes, size=2.3, opacity=1):
        """Circles, squares and triangles, as the canvas draws the first three classes."""
        pixels = self.pixels(points)
        for (x, y), code in zip(pixels, np.broadcast_to(codes, len(pixels)), strict=True):
            style = {"fill": colour(code), "fill_opacity": opacity}
            if code == 0:
                self._add("circle", cx=x, cy=y, r=size, **style)
            elif code == 1:
                side = 1.8 * size
                self._add("rect", x=x - side / 2, y=y - side / 2, width=side, height=side, **style)
            else:
                tip, side = f"M{x:.1f} {y - 1.3 * size:.1f}", 1.2 * size
                outline = f"{tip}l{side:.1f} {2.1 * size:.1f}h{-2 * side:.1f}Z"
                self._add("path", d=outline, **style)

    def rings(self, points, size=4.6, fill="none", stroke=LIGHT.text):
        for x, y in self.pixels(points):
            self._add("circle", cx=x, cy=y, r=size, fill=fill, stroke=stroke, stroke_width=1.1)

    def arrow(self, start, end, stroke=LIGHT.text):
        """The axes must be equal."""
        back = np.subtract(start, end) / np.linalg.norm(np.subtract(start, end))
        back *= 6 * np.ptp(self.across) / WIDTH
        side = back[::-1] * [0.55, -0.55]
        self.line([start, end + back], stroke, 2)
        self.area([[end, end + back + side, end + back - side]], stroke, 1)

    def contours(self, function):
        """Of a function of (n, 2) places."""
        x, y = (np.linspace(*ends, count) for ends, count in ((self.across, 81), (self.up, 46)))
        places = np.stack(np.meshgrid(x, y), axis=-1)
        z = function(places.reshape(-1, 2)).reshape(places.shape[:2])
        return contourpy.contour_generator(x, y, z, fill_type="OuterOffset", line_type="Separate")

    def fill(self, contours, low, high, fill, opacity):
        for points, offsets in zip(*contours.filled(low, high), strict=True):
            self.area(np.split(points, offsets[1:-1]), fill, opacity)

    def level(self, contours, level, *style, **more):
        for line in contours.lines(level):
            self.line(line, *style, **more)

    def model(self, model, band=True):
        """Two classes' regions, which are darker where the model is surer."""
        contours, edge = self.contours(model.decision_function), 1 if band else 0
        for code, sign in enumerate((-1, 1)):
            self.fill(contours, *sorted((sign * edge, sign * 1e9)), colour(code), 0.2)
            if band:
                self.fill(contours, *sorted((0, sign)), colour(code), 0.07)
                self.level(contours, sign, LIGHT.muted, 0.8, dashed=True)
        self.level(contours, 0)

    def svg(self):
        head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">'
        return "\n".join([head, *self._parts, "</svg>\n"])

    def _path(self, points):
        pixels = self.pixels(points)
        before, after = np.diff(pixels, axis=0)[:-1], np.diff(pixels, axis=0)[1:]
        bends = np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]) > 1e-6
        return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in pixels[np.r_[True, bends, True]])

    def _add(self, tag, **attributes):
        written = (
            f'{name.replace("_", "-")}="{round(value, 2) if isinstance(value, float) else value}"'
            for name, value in attributes.items()
        )
        self._parts.append(f"<{tag} {' '.join(written)}/>")
