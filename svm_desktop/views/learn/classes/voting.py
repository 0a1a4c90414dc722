"""How the machines decide one place: their lines on one map, and their votes as stacked blocks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QWidget

from svm_desktop.analysis.picture.surface import PixelGrid, Surface
from svm_desktop.analysis.teaching.ambiguity import CLEAR, UNCLAIMED, Tally
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import counted, format_value, shortlist, with_minus_signs
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import Scene
from svm_desktop.views.canvas.frame import Layer, as_polygon
from svm_desktop.views.canvas.legend import colour_entries
from svm_desktop.views.canvas.model_key import Key
from svm_desktop.views.canvas.sprites import Sprite
from svm_desktop.views.canvas.text_labels import draw_label_clear_of
from svm_desktop.views.chart import Chart
from svm_desktop.views.class_styles import class_colour
from svm_desktop.views.learn.classes.cards import HatchedCard, machine_surface, strategy_content
from svm_desktop.views.learn.linked_maps import LinkedMaps, MapContent
from svm_desktop.views.learn.tool_widgets import SummaryCard, stacked
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.elements import Elements
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import shortened
from svm_desktop.workspace.workspace import Workspace

_MOST_LINES = 6
_MOST_COLUMNS = 4
_MOST_NAMED_RIVALS = 5
_HATCHED = {"ovo": "tied vote", "ovr": "no claim, or several", "thrifty": "several claims"}
_LONGEST_NAME, _LONGEST_IN_A_COLUMN = 20, 9
_LABEL_ALONG = (0.13, 0.08, 0.18, 0.03, 0.24)


@dataclass(frozen=True, eq=False)
class VotedSurface(Surface):
    """`machine_lines` holds each machine's name with the pieces of its f = 0."""

    machine_lines: tuple[tuple[str, tuple[Floats, ...]], ...] = ()


def voting_content(shown: Scene) -> MapContent:
    whole, model = strategy_content(shown, shown.fit), shown.fit.model
    count = len(model.expansions.machines)

    def draw(grid: PixelGrid, progress: Progress) -> Surface:
        lines = tuple(
            (model.machine_name(at), machine_surface(shown, at, grid, progress).boundary)
            for at in range(count if count <= _MOST_LINES else 0)
        )
        return VotedSurface(**vars(whole.draw(grid, progress)), machine_lines=lines)

    return replace(whole, draw=draw)


class MachineLines(Layer):
    surface: Surface | None = None
    positions: Floats = np.empty((0, 2))

    def draw(self, painter: QPainter) -> None:
        if not isinstance(self.surface, VotedSurface):
            return
        pen = QPen(mix(self.theme.base, self.theme.text, 0.75), painter.fontMetrics().height() / 12)
        painter.setPen(pen)
        for name, lines in self.surface.machine_lines:
            for line in lines:
                painter.drawPolyline(as_polygon(self.frame.to_pixels(line)))
            if lines:
                self._name(painter, name, self.frame.to_pixels(max(lines, key=len)), self.surface)

    def _name(self, painter: QPainter, name: str, pixels: Floats, surface: Surface) -> None:
        """Near the end that is farther from the boundary, where the line stands alone."""
        steps = (np.array(_LABEL_ALONG) * len(pixels)).astype(int)
        ends = pixels[[steps, -1 - steps]]
        boundary = self.frame.to_pixels(np.vstack([np.full((1, 2), np.inf), *surface.boundary]))
        places = ends[np.linalg.norm(ends[:, :1] - boundary, axis=2).min(axis=1).argmax()]
        inset = np.array([painter.fontMetrics().horizontalAdvance(name) / 2 + 4, 12])
        size = np.array([self.rect().width(), self.rect().height()])
        rows = self.frame.to_pixels(self.positions)
        draw_label_clear_of(painter, places.clip(inset, size - inset), name, self.theme, rows)


class VotingCard(HatchedCard):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__(appearance)
        self.lines = MachineLines(self.map.frame, appearance, -8)
        self.map.drawn.connect(self._show_lines)

    def _show_lines(self) -> None:
        self.lines.surface = surface = self.map.surface
        self.lines.update()
        if isinstance(surface, VotedSurface) and self.map.drawn_for is not None:
            scene = self.map.drawn_for[0].scene
            project, self.lines.positions = scene.fit.project, scene.positions
            tied = _HATCHED[project.settings.multiclass]
            keys = [
                Key(Sprite("line"), "boundary", "Where the model's answer changes."),
                Key(
                    Sprite("thin"), "one machine's line", "Its f = 0.", bool(surface.machine_lines)
                ),
                Key(Sprite("hatch"), tied, "Here the machines name no single class."),
            ]
            self.map.legend.show_entries(colour_entries(project, project.colours, None), keys)


def class_name(fit: Fit, code: int, letters: int = _LONGEST_NAME) -> str:
    return shortened(format_value(fit.model.classes[code]), letters)


def machine_answer(fit: Fit, tally: Tally, machine: int) -> str:
    choice = int(tally.choices[machine])
    if tally.pairwise:
        return f"votes for {class_name(fit, choice)}"
    return "no claim" if choice < 0 else f"claims it for {class_name(fit, choice)}"


def verdict(fit: Fit, tally: Tally) -> tuple[str, str]:
    """A headline, and the rule that decided."""
    winner, most = class_name(fit, tally.winner), int(tally.votes.max())
    leaders = shortlist([class_name(fit, c) for c in np.flatnonzero(tally.votes == most).tolist()])
    if tally.pairwise and tally.state == CLEAR:
        return f"{winner} wins with {counted(most, 'vote')}", "The most votes win."
    if tally.pairwise:
        return f"A tie between {leaders}", f"{winner} wins by the largest sum of f."
    if tally.state == CLEAR and most:
        return f"Only {winner} claims it", "One claim settles it."
    if tally.state == CLEAR:
        return "No machine claims it", f"So it goes to the last class, {winner}."
    claims = "No machine claims it" if tally.state == UNCLAIMED else f"{leaders} claim it"
    return claims, f"{winner} wins by the largest f."


class VotesPart:
    """The map, and beside it the count at the marked place."""

    def __init__(self, workspace: Workspace, appearance: Appearance, elements: Elements) -> None:
        self.card, self.chart = VotingCard(appearance), TallyChart(appearance)
        self.maps, self.summary = LinkedMaps(workspace, [self.card]), SummaryCard(appearance)
        self.widget = QWidget()
        line = hbox(parent=self.widget)
        count = stacked(elements.add("verdict", self.summary), self.chart, grow=self.chart)
        line.addWidget(elements.add("votes_map", self.maps), 5)
        line.addWidget(elements.add("tally", count), 3)

    def show(self, shown: Scene, title: str, tally: Tally | None) -> None:
        self.card.name(title, counted(len(shown.fit.model.expansions.machines), "machine"))
        self.maps.show_content(self.card, voting_content(shown))
        if tally is None:
            self.summary.set_text("No place is marked", "Click the map to count the votes there.")
            self.chart.show_blank()
        else:
            self.summary.set_text(*verdict(shown.fit, tally), warning=tally.state != CLEAR)
            self.chart.show_tally(shown.fit, tally)


class TallyChart(Chart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "What each class gets at the marked place: a block for each vote, or its machine's f."
        super().__init__("Votes", tip, appearance)

    def show_tally(self, fit: Fit, tally: Tally) -> None:
        self.set_titles("", "votes" if tally.pairwise else "f of the class's machine")
        self.show_drawing(partial(self._draw_tally, fit, tally), partial(_table, fit, tally))

    def _draw_tally(self, fit: Fit, tally: Tally) -> None:
        codes = np.sort(np.lexsort((-tally.strengths, -tally.votes))[:_MOST_COLUMNS]).tolist()
        draw = self._draw_votes if tally.pairwise else self._draw_claim
        for column, code in enumerate(codes):
            draw(fit, tally, column, code)
        across, rivals = (-0.4, len(codes) - 0.6), len(tally.votes) - 1
        if tally.pairwise:
            self.getAxis("left").setTicks([[(at, str(at)) for at in range(rivals + 1)]])
            self.set_ranges(across, (0.05 * rivals, 1.15 * rivals))
        else:
            reach = 1.2 * max(np.abs(tally.strengths[codes]).max(), 1)
            self.add_line([-1, len(codes)], [0, 0], self.appearance.theme.text, 1, "zero")
            self.getAxis("left").setTicks(None)
            self.set_ranges(across, (-reach, reach))
        names = [class_name(fit, code, _LONGEST_IN_A_COLUMN) for code in codes]
        self.getAxis("bottom").setTicks([list(enumerate(names))])
        cut = len(codes) < len(tally.votes)
        self.legend.show_entries([(None, f"The leading {len(codes)} classes")] if cut else [])

    def _draw_votes(self, fit: Fit, tally: Tally, column: int, code: int) -> None:
        machines = np.flatnonzero(tally.choices == code)
        for level, machine in enumerate(machines):
            self._add_block(fit, column, code, level + 0.02, 0.96)
            loser = next(side for side in fit.model.strategy.sides[machine] if side != code)
            if loser is not None and len(tally.votes) <= _MOST_NAMED_RIVALS:
                name, lead = (
                    class_name(fit, loser, _LONGEST_IN_A_COLUMN),
                    abs(tally.values[machine]),
                )
                text = f"beats\n{name}" if len(name) > 2 else f"beats {name}"
                self.add_text(f"{text}\nby {lead:.2f}", column, level + 0.5, (0.5, 0.5))
        total = f"sum of f\n{_signed(tally.strengths[code])}"
        self.add_text(total, column, len(machines), (0.5, 1))

    def _draw_claim(self, fit: Fit, tally: Tally, column: int, code: int) -> None:
        f = float(tally.strengths[code])
        text = _signed(f) if fit.model.strategy.signs[code].max() > 0 else "last"
        self._add_block(fit, column, code, 0, f)
        self.add_text(text, column, f, (0.5, int(f >= 0)))

    def _add_block(self, fit: Fit, column: int, code: int, foot: float, height: float) -> None:
        colour = class_colour(int(fit.class_colours[code]))
        look = {"brush": mix(self.appearance.theme.base, colour, 0.4), "pen": colour}
        self.addItem(pg.BarGraphItem(x=[column], width=0.88, y0=foot, height=height, **look))


def _signed(value: float) -> str:
    return with_minus_signs(f"{value:+.2f}")


def _table(fit: Fit, tally: Tally) -> pd.DataFrame:
    names = ("votes", "sum of f") if tally.pairwise else ("claims", "f")
    numbers = dict(zip(names, (tally.votes, tally.strengths), strict=True))
    return pd.DataFrame({"class": fit.model.classes, **numbers})
