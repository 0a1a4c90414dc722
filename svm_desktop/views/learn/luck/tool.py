"""Runs the chosen experiment on noise, and shows as many of its scores as are asked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from svm_desktop.analysis.teaching.luck import (
    NEW_POINTS,
    TABLES,
    Experiment,
    Trial,
    chosen_features,
    many_tries,
    run_trials,
    split_copies,
)
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import TASKS
from svm_desktop.contracts.wording import listed
from svm_desktop.views.learn.linked_maps import waiting_text
from svm_desktop.views.learn.luck.charts import PointsChart, ScoresChart, TriesChart
from svm_desktop.views.learn.tool import TeachingTool, as_flag, as_number
from svm_desktop.views.learn.tool_widgets import PartTabs, stacked
from svm_desktop.views.widgets.buttons import check_box, push_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import FlowLayout, hbox, vbox
from svm_desktop.views.widgets.text import describe, plain_label
from svm_desktop.views.widgets.throttle import Throttle
from svm_desktop.workspace.background_result import BackgroundResult


@dataclass(frozen=True)
class _Part:
    """`amounts` are the slider's stops. `flawed` and `honest` name the two scores."""

    title: str
    story: str
    experiment: Experiment
    noun: str
    amounts: tuple[int, ...]
    cure: str
    flawed: str
    honest: str


_PARTS = {
    "tries": _Part(
        "The lucky winner",
        "Several pairs of C and γ are cross-validated, and the best score is reported.",
        many_tries,
        "Tries",
        (1, 4, 9, 25, 49, 100),
        "Nest the search",
        "the winner's score",
        "the nested score",
    ),
    "features": _Part(
        "Choosing features",
        "The best two features are chosen on all the points, and only then cross-validated.",
        chosen_features,
        "Features",
        (2, 10, 30, 100, 300, 1000),
        "Choose inside each fold",
        "chosen on all points",
        "chosen in each fold",
    ),
    "copies": _Part(
        "Copies",
        "Each point is measured several times, and its copies are dealt to any fold.",
        split_copies,
        "Copies",
        (1, 2, 3, 4, 5),
        "Keep copies in one fold",
        "copies in any fold",
        "copies in one fold",
    ),
}
_SIZES = {size: f"{size} points" for size in (20, 40, 100, 200)}
_FIRST_SIZE, _FIRST_STOP = 40, 3
_MOST_SEEDS = 2**32


class LuckTool(TeachingTool):
    """It makes its own tables, so it takes nothing from the project."""

    name = "luck"
    tasks = tuple(TASKS)
    title = "Flattering scores"
    tip = "Get good scores from pure noise, and see what shows them up."
    share = 1.0
    parts = ()
    FACTS: ClassVar = {
        "amount": "The number of tries, features or copies.",
        "points": "The number of points in each table, not counting copies.",
        "tables": "The number of tables of noise.",
        "claimed": "The flawed score, as the mean over the tables.",
        "luckiest": "The highest flawed score of any table.",
        "honest": "The mean of the sound score, while it shows.",
        "final": "The mean accuracy on new points, while it shows.",
    }
    OPTIONS: ClassVar = {
        "part": "The experiment: “tries”, “features” or “copies”. Set it before `amount`.",
        "amount": " ".join(
            f"{part.noun}: {', '.join(map(str, part.amounts))}." for part in _PARTS.values()
        ),
        "points": f"The number of points in each table: {', '.join(map(str, _SIZES))}.",
        "cure": "Whether to show the sound score as well.",
        "final": "Whether to show the accuracy on new points as well.",
        "seed": "A whole number that decides the noise.",
    }
    ELEMENTS: ClassVar = {
        "parts": "The tabs that choose the experiment.",
        "story": "The sentences that describe it.",
        "amount": "The slider for the number of tries, features or copies.",
        "points": "The list that sets the number of points.",
        "cure": "The check box for the sound score.",
        "final": "The check box for the test on new points.",
        "again": "The button that makes new noise.",
        "picture": "Every try's score, or the first table's points.",
        "scores": "The chart of each table's scores.",
    }

    _seed = 0

    def build(self) -> QWidget:
        appearance, add = self.shell.appearance, self.elements.add
        self.result = BackgroundResult[tuple[Trial, ...]](
            self.workspace, "Scoring noise", publishes=True
        )
        self.tabs = PartTabs({name: (part.title, part.story) for name, part in _PARTS.items()})
        self.story, self.status = plain_label(wrap=True), plain_label(muted=True, wrap=True)
        self.tries, self.scores = TriesChart(appearance), ScoresChart(appearance)
        self.first = PointsChart("The points", appearance)
        self.second = PointsChart("The points, tested soundly", appearance)
        controls = self._build_controls()
        self._drawn: object = None
        self._show_part()
        self.tabs.currentChanged.connect(self._show_part)
        self.result.changed.connect(Throttle(self._refresh_if_active, self, 100).request)
        for signal in (self.slider.valueChanged, self.size.chosen):
            signal.connect(self._refresh_if_active)
        pictures = hbox()
        for chart in (self.tries, self.first, self.second):
            pictures.addWidget(chart, 1)
        figures = QWidget()
        layout = vbox(parent=figures)
        layout.addWidget(add("picture", pictures), 3)
        layout.addWidget(add("scores", self.status, self.scores, grow=self.scores), 2)
        top = add("parts", self.tabs), add("story", self.story), controls
        return stacked(*top, figures, grow=figures)

    def _build_controls(self) -> QWidget:
        refresh, metrics = self._refresh_if_active, self.story.fontMetrics()
        self.slider, self.amount = QSlider(Qt.Orientation.Horizontal), plain_label()
        self.slider.setPageStep(1)
        self.slider.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.slider.setMinimumWidth(9 * metrics.height())
        self.amount.setMinimumWidth(metrics.horizontalAdvance("Features: 1,000 "))
        self.size = ComboBox("Points", "How many points each table has.", _SIZES.items(), 9)
        self.size.set_value(_FIRST_SIZE)
        self.cure = check_box("", "", run=refresh)
        tip = f"Score the finished model on {NEW_POINTS:,} points that played no part in making it."
        self.final = check_box("Test on new points", tip, run=refresh)
        again = push_button("New noise", "Make other tables of noise.", self._next_seed)
        bar, add = QWidget(), self.elements.add
        flow = FlowLayout(bar)
        flow.addWidget(add("amount", hbox(self.amount, self.slider, grow=self.slider)))
        others = {"points": self.size, "cure": self.cure, "final": self.final, "again": again}
        for name, control in others.items():
            flow.addWidget(add(name, control))
        return bar

    def refresh(self) -> None:
        part, amount, size = self._part, self._amount, self.size.value
        self.amount.setText(f"{part.noun}: {amount:,}")
        key = (part.experiment, amount, size, self._seed)
        self.result.request(key, partial(run_trials, *key))
        result, cure, final = self.result, self.cure.isChecked(), self.final.isChecked()
        trials = result.value or result.unfinished or ()
        claimed, honest, new = np.reshape(
            [(t.claimed, t.honest, t.final) for t in trials], (-1, 3)
        ).T
        scores = claimed, honest if cure else None, new if final else None
        self.status.setText(waiting_text(result))
        self.status.setVisible(result.stopped or result.problem is not None)
        if (drawn := (part, trials, cure, final)) != self._drawn:
            self._drawn = drawn
            names = part.flawed, part.honest, "on new points"
            self.scores.show_scores(dict(zip(names, scores, strict=True)))
            self._show_picture(trials)
        done = result.value is not None
        for name, each in zip(("claimed", "honest", "final"), scores, strict=True):
            self.report({name: float(each.mean()) if done and each is not None else None})
        luckiest = float(claimed.max()) if done else None
        self.report({"amount": amount, "points": size, "tables": TABLES, "luckiest": luckiest})

    def leave(self) -> None:
        self.result.clear()

    def reset(self) -> None:
        first = {"part": "tries", "amount": _PARTS["tries"].amounts[_FIRST_STOP]}
        others = {"points": _FIRST_SIZE, "cure": False, "final": False, "seed": 0}
        for name, value in (first | others).items():
            self.set_option(name, value)

    def options(self) -> dict[str, Any]:
        return {
            "part": self.tabs.part,
            "amount": self._amount,
            "points": self.size.value,
            "cure": self.cure.isChecked(),
            "final": self.final.isChecked(),
            "seed": self._seed,
        }

    def set_option(self, name: str, value: Any) -> None:
        if name == "part":
            self.tabs.choose(value)
        elif name == "amount":
            self.slider.setValue(_place_among(name, value, self._part.amounts))
        elif name == "points":
            self.size.setCurrentIndex(_place_among(name, value, list(_SIZES)))
        elif name == "seed":
            if not 0 <= as_number(name, value) < _MOST_SEEDS or value % 1:
                raise InputError(f"“seed” must be a whole number from 0 up, not {value!r}.")
            self._seed = int(value)
        else:
            (self.cure if name == "cure" else self.final).setChecked(as_flag(name, value))
        self.refresh()

    @property
    def _part(self) -> _Part:
        return _PARTS[self.tabs.part]

    @property
    def _amount(self) -> int:
        return self._part.amounts[min(self.slider.value(), len(self._part.amounts) - 1)]

    def _next_seed(self) -> None:
        self.set_option("seed", (self._seed + 1) % _MOST_SEEDS)

    def _show_part(self) -> None:
        part = self._part
        self.story.setText(
            f"In {TABLES} made-up tables the classes are dealt at random, so no model can truly "
            f"beat 50 %. {part.story}"
        )
        self.cure.setText(part.cure)
        describe(self.cure, part.cure, "Also score the model in the sound way.")
        describe(self.slider, part.noun, f"How many {part.noun.lower()} there are.")
        self.slider.setRange(0, len(part.amounts) - 1)
        self.slider.setValue(_FIRST_STOP)
        self._refresh_if_active()

    def _show_picture(self, trials: Sequence[Trial]) -> None:
        """Until the first table is scored, the points of the last run stay."""
        part = self.tabs.part
        second = {"features": self.final, "copies": self.cure}.get(part)
        self.tries.setVisible(second is None)
        self.first.setVisible(second is not None)
        self.second.setVisible(second is not None and second.isChecked())
        if second is None:
            self.tries.show_trials(trials)
        elif trials and part == "features":
            trial, size = trials[0], len(trials[0].codes)
            self.first.show_points("Table 1:", trial.points, trial.codes, trial.model)
            new = trial.new_points[:size], trial.new_codes[:size]
            self.second.show_points("New points:", *new, trial.model)
        elif trials:
            assert trials[0].flawed is not None
            self.first.show_fold("In any fold:", trials[0], trials[0].flawed)
            self.second.show_fold("In one fold:", trials[0], trials[0].sound)


def _place_among(name: str, value: Any, offered: Sequence[int]) -> int:
    if as_number(name, value) not in offered:
        raise InputError(f"“{name}” must be one of {listed([*map(str, offered)])}, not {value!r}.")
    return offered.index(value)
