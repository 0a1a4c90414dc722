"""Cross-validates the current settings in view, one turn at a time or along γ."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

from PySide6.QtWidgets import QStackedWidget, QWidget

from svm_desktop.analysis.evaluation.plan import EvaluationPlan, plan_split
from svm_desktop.analysis.teaching.fold_turns import (
    Turn,
    ValidationCurve,
    pooled_accuracy,
    take_turns,
    validation_curve,
)
from svm_desktop.analysis.teaching.learning_curve import are_correct
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import format_number, format_percent
from svm_desktop.data.splits import Validation
from svm_desktop.project.starters import generated_project
from svm_desktop.results.fit import Fit
from svm_desktop.results.scene import Scene
from svm_desktop.results.scoring import may_flatter
from svm_desktop.views.learn.folds.charts import GammaChart, TurnChart
from svm_desktop.views.learn.folds.turn_map import TurnMap
from svm_desktop.views.learn.linked_maps import waiting_text
from svm_desktop.views.learn.quick_fixes import sample_fix, setting_fix, subset_fix
from svm_desktop.views.learn.tool import Blocker, PlaneTool, QuickFix, as_count, as_flag
from svm_desktop.views.learn.tool_widgets import PartTabs, SummaryCard, stacked
from svm_desktop.views.widgets.buttons import check_box, push_button
from svm_desktop.views.widgets.layouts import STRETCH, hbox
from svm_desktop.workspace.background_result import BackgroundResult

_PARTS = {
    "turns": ("Taking turns", "Each fold is held out in turn, and tests a model of the others."),
    "gamma": ("Against γ", "The training and the held-out accuracy, from small γ to large."),
}
_TURN_FACTS = ("turn", "folds", "turns_seen", "held", "right", "turn_accuracy")
_CURVE_FACTS = ("best_gamma", "best_held_out", "shortfall")
_MOST_FOLDS = 10
_MOST_ROWS, _SUBSET_ROWS = 5000, 2000


class Scored(NamedTuple):
    """`training` is the accuracy of the model of all points, on those points."""

    turns: tuple[Turn, ...]
    training: float
    title: str


class FoldsTool(PlaneTool):
    name = "folds"
    title = "Cross-validation"
    tip = "Test a model on points that it has never seen."
    share = 0.55
    FACTS: ClassVar = {
        "part": "“turns” or “gamma”.",
        "training": "The accuracy on the training points.",
        "held_out": "The accuracy on the held-out points of all turns.",
        "folds": "The number of folds, and so of turns.",
        "turn": "The turn on show, from 1.",
        "turns_seen": "How many different turns have been tested in view.",
        "held": "How many points this turn holds out.",
        "right": "How many of those its model gets right.",
        "turn_accuracy": "Their share.",
        "best_gamma": "The γ with the highest held-out accuracy on the curve.",
        "best_held_out": "That accuracy.",
        "shortfall": "How far the model's held-out accuracy lies below that.",
    }
    OPTIONS: ClassVar = {
        "part": "“turns”, or “gamma” for the scores against γ.",
        "turn": "The turn to show, from 1.",
        "tested": "Whether the held-out points show.",
        "reveal": "Whether scores appear only for the turns, and the γ, that have been visited.",
    }
    ELEMENTS: ClassVar = {
        "tabs": "The tabs that choose the part.",
        "next": "The button that goes to the next turn.",
        "tested": "The switch that shows the held-out points.",
        "map": "The turn's own model, with its points.",
        "turns": "The grid of turns and folds, with each turn's score.",
        "curve": "The chart of both scores against γ.",
        "summary": "The card with the result.",
    }

    def build(self) -> QWidget:
        workspace, appearance, add = self.workspace, self.shell.appearance, self.elements.add
        self.tabs, self.summary = PartTabs(_PARTS), SummaryCard(appearance)
        # Or the charts would jump whenever a score replaces the one line of waiting.
        self.summary.detail.setMinimumHeight(2 * self.summary.fontMetrics().lineSpacing())
        self.map, self.turn_chart = TurnMap(workspace, appearance), TurnChart(appearance)
        self.gamma_chart = GammaChart(appearance)
        self._scored = BackgroundResult[Scored](workspace, "Cross-validating")
        self._curve = BackgroundResult[ValidationCurve](workspace, "Scoring each γ")
        tip = "Put the held-out points on this turn's model, which never saw them."
        self.tested = check_box("Show the held-out points", tip, True, self.request_refresh)
        next_turn = push_button("Next turn", "Hold out the next fold.", self._next_turn)
        fix = setting_fix(workspace, "Use the Gaussian kernel", kernel="rbf")
        self._gaussian = push_button(fix.title, "Undo takes it back.", fix.apply)
        bar = hbox(add("next", next_turn), add("tested", self.tested), STRETCH)
        turn_map = add("map", self.map, grow=self.map)
        curve = add("curve", self._gaussian, self.gamma_chart, grow=self.gamma_chart)
        self._stack = QStackedWidget()
        self._stack.addWidget(stacked(bar, turn_map, add("turns", self.turn_chart), grow=turn_map))
        self._stack.addWidget(stacked(curve, grow=curve))
        self.turn_chart.chosen.connect(partial(self.set_option, "turn"))
        for signal in (self.tabs.currentChanged, self._scored.changed, self._curve.changed):
            signal.connect(self.request_refresh)
        tabs, summary = add("tabs", self.tabs), add("summary", self.summary)
        return stacked(tabs, self._stack, summary, grow=self._stack)

    def example(self) -> QuickFix:
        moons = partial(generated_project, "moons", 120, noise=0.25)
        return sample_fix("Try it on two moons", moons, kernel="rbf")

    def blocker(self) -> Blocker | None:
        if (rows := len(self.trainer.target.table)) <= _MOST_ROWS:
            return None
        return Blocker(
            f"Training so many models takes too long on {rows:,} points; the limit is "
            f"{_MOST_ROWS:,}.",
            (subset_fix(self.workspace, _SUBSET_ROWS),),
        )

    def enter(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._turn, self._reveal, self._seen = 1, False, set[int]()
        self._visited = (math.inf, 0.0)
        self.tested.setChecked(True)
        self.tabs.choose("turns")
        self.request_refresh()

    def refresh(self) -> None:
        part, shown = self.tabs.part, self.current_plane()
        self._stack.setCurrentIndex(self.tabs.currentIndex())
        if shown is None:
            self._scored.suspend()
        else:
            self._scored.request(_key(shown.fit), partial(_score, shown.fit))
        scored = self._scored.value
        self.report(
            {
                "part": part,
                "training": scored.training if scored else None,
                "held_out": pooled_accuracy(scored.turns) if scored else None,
                **dict.fromkeys(_CURVE_FACTS if part == "turns" else _TURN_FACTS),
            }
        )
        if part == "turns":
            self._curve.suspend()
            self._show_turn(shown, scored)
        else:
            self._show_curve(shown, scored)

    def leave(self) -> None:
        self._scored.clear()
        self._curve.clear()
        self.map.clear()
        self.map.held_out.points = None

    def set_option(self, name: str, value: Any) -> None:
        if name == "part":
            self.tabs.choose(value)
        elif name == "turn":
            self._turn = as_count(name, value, 1)
        elif name == "tested":
            self.tested.setChecked(as_flag(name, value))
        else:
            self._reveal = as_flag(name, value)
        self.request_refresh()

    def options(self) -> dict[str, Any]:
        switches = {"tested": self.tested.isChecked(), "reveal": self._reveal}
        return {"part": self.tabs.part, "turn": self._turn, **switches}

    def _next_turn(self) -> None:
        if (scored := self._scored.latest) is not None:
            self.set_option("turn", self._turn % len(scored.turns) + 1)

    def _show_turn(self, shown: Scene | None, scored: Scored | None) -> None:
        if shown is None or scored is None:
            self.map.show_waiting(self.map.card, waiting_text(self._scored))
            self.summary.set_text("No score yet", waiting_text(self._scored))
            self.report(dict.fromkeys(_TURN_FACTS))
            return
        turns, tested = scored.turns, self.tested.isChecked()
        at = self._turn = min(self._turn, len(turns))
        turn, everything = turns[at - 1], range(1, len(turns) + 1)
        if tested:
            self._seen.add(at)
        self.map.show_turn(shown, turn, tested)
        self.turn_chart.show_turns(turns, at, set(self._seen) if self._reveal else everything)
        right, held = sum(t.right.sum() for t in turns), sum(len(t.test) for t in turns)
        self.summary.set_text(
            f"{right:,} of {held:,} right: {format_percent(right / held)} held out",
            f"By {scored.title}. On its own training points the model of all points gets "
            f"{format_percent(scored.training)}.{_caveats(shown)}",
        )
        counts = (at, len(turns), len(self._seen), len(turn.test), int(turn.right.sum()))
        self.report(dict(zip(_TURN_FACTS, (*counts, float(turn.right.mean())), strict=True)))

    def _show_curve(self, shown: Scene | None, scored: Scored | None) -> None:
        gaussian = self.trainer.target.settings.kernel == "rbf"
        self._gaussian.setVisible(not gaussian)
        if not gaussian:
            self._curve.suspend()
        elif shown is not None:
            fit = shown.fit
            self._curve.request(_key(fit, gamma="scale"), partial(_score_each_gamma, fit))
        curve = self._curve.value
        if shown is None or curve is None or not len(curve.gammas):
            self.report(dict.fromkeys(_CURVE_FACTS))
            if curve is None or not len(curve.gammas):
                why = "No γ gives a hard margin." if curve else waiting_text(self._curve)
                self.gamma_chart.show_blank()
                why = why if gaussian else "The curve is drawn for the Gaussian kernel's γ."
                self.summary.set_text("No curve yet", why)
            return
        gamma = float(shown.fit.model.expansions.kernel.gamma)
        self._visited = min(self._visited[0], gamma), max(self._visited[1], gamma)
        best = int(curve.held_out.argmax())
        best_gamma, best_score = float(curve.gammas[best]), float(curve.held_out[best])
        shortfall = None
        if scored is not None:
            curve = curve.through(gamma, scored.training, pooled_accuracy(scored.turns))
            shortfall = max(best_score - pooled_accuracy(scored.turns), 0.0)
        self.gamma_chart.show_curve(curve, gamma, self._visited if self._reveal else (0, math.inf))
        stalled = "" if curve.converged else " Some fits did not converge."
        self.summary.set_text(
            f"Best at γ = {format_number(best_gamma, 3)}: {format_percent(best_score)}, optimistic",
            "The best of many scores owes something to luck; the Tune page allows for that. The "
            f"dashed line is the model's γ.{stalled}",
        )
        self.report(dict(zip(_CURVE_FACTS, (best_gamma, best_score, shortfall), strict=True)))


def _plan(fit: Fit) -> EvaluationPlan:
    """The project's own folds, where they are few enough to draw."""
    own = fit.project.validation
    usable = own.method == "kfold" and own.folds <= _MOST_FOLDS
    validation = Validation(folds=own.folds) if usable else Validation()
    return plan_split(fit.dataset, validation, fit.project.settings.seed)


def _key(fit: Fit, **varied: Any) -> object:
    settings = replace(fit.project.settings.for_machines(), **varied)
    return fit.dataset, settings, fit.project.validation


def _score(fit: Fit, progress: Progress) -> Scored:
    plan, dataset = _plan(fit), fit.dataset
    turns = take_turns(plan, fit.project.settings, progress)
    right = are_correct(fit.model.undecided, dataset, dataset.labelled, progress.quiet())
    return Scored(turns, float(right.mean()), plan.title)


def _score_each_gamma(fit: Fit, progress: Progress) -> ValidationCurve:
    return validation_curve(_plan(fit), fit.project.settings, progress)


def _caveats(shown: Scene) -> str:
    fit = shown.fit
    flatters = may_flatter(fit, fit.project.tuned is not None)
    caveats = {
        " It is optimistic, since these points guided earlier choices.": flatters,
        " The threshold is left out.": bool(fit.model.rule.threshold),
        " The map is a slice, so a point's side on it can mislead.": shown.is_slice,
    }
    return "".join(text for text, applies in caveats.items() if applies)
