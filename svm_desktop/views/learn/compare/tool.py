"""Keeps each model's map, scores and learning curve in step with the rows and the settings."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QWidget

from svm_desktop.analysis.baselines import SIMPLE_BASELINES
from svm_desktop.analysis.teaching.learning_curve import LearningCurve
from svm_desktop.project.kept import KeptModel
from svm_desktop.results.comparison import (
    ComparedModel,
    ModelSpec,
    compare_model,
    learning_curve_of,
    spec_of,
    spec_of_kept,
)
from svm_desktop.results.scene import Scene
from svm_desktop.results.scoring import may_flatter
from svm_desktop.views.learn.compare.cards import ModelCard, best_two_summary, model_content
from svm_desktop.views.learn.compare.charts import SHORT_NAMES, FoldChart, LearningCurveChart
from svm_desktop.views.learn.linked_maps import LinkedMaps, slice_note, waiting_text
from svm_desktop.views.learn.quick_fixes import subset_fix
from svm_desktop.views.learn.tool import Blocker, PlaneTool, as_flag
from svm_desktop.views.learn.tool_widgets import stacked
from svm_desktop.views.widgets.buttons import check_box, push_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.kept_models import keep_model

# Lesson files call the kept model that is shown “pinned”.
_TITLES = {"current": "Current SVM", "pinned": "Kept SVM"} | {
    name: baseline.title for name, baseline in SIMPLE_BASELINES.items()
}
_BASELINE_KINDS = {"logistic": "straight, regularised", "generative": "generative"}
_MODEL_FACTS = {
    "accuracy": "The held-out accuracy",
    "training": "The accuracy on the training rows",
    "few": "The held-out accuracy, at the start of the learning curve,",
}
_MOST_ROWS, _SUBSET_ROWS = 20_000, 2000


class CompareTool(PlaneTool):
    name = "compare"
    title = "Compare"
    tip = "See the model beside a kept one and two simpler classifiers, on the same folds."
    share = 1.0
    FACTS: ClassVar = {
        "pinned": "Whether a kept model is shown.",
        "logistic": "Whether logistic regression is shown.",
        "generative": "Whether the Gaussian per class is shown.",
        "best": "“current”, “pinned”, “logistic” or “generative”: the best held out.",
        "few_rows": "The number of rows at the start of the learning curve.",
        **{
            f"{name}_{fact}": f"{text} of “{title}”."
            for name, title in _TITLES.items()
            for fact, text in _MODEL_FACTS.items()
        },
    }
    OPTIONS: ClassVar = {
        "pinned": "True keeps the model as it is now and shows it; false hides it.",
        "logistic": "Whether to show logistic regression.",
        "generative": "Whether to show the Gaussian per class.",
    }

    _beside: KeptModel | None = None

    def build(self) -> QWidget:
        workspace, appearance = self.workspace, self.shell.appearance
        self.cards = {name: ModelCard(appearance) for name in SHORT_NAMES}
        self.maps = LinkedMaps(workspace, list(self.cards.values()))
        self.folds, self.curves = FoldChart(appearance), LearningCurveChart(appearance)
        self.note = plain_label(wrap=True)
        self._results = {
            name: BackgroundResult[ComparedModel](workspace, "Comparing") for name in self.cards
        }
        self._curves = {
            name: BackgroundResult[LearningCurve](workspace, "Drawing the learning curve")
            for name in self.cards
        }
        self._all: list[BackgroundResult[Any]] = [*self._results.values(), *self._curves.values()]
        for result in self._all:
            result.changed.connect(self.request_refresh)
        self.keep = push_button(
            "Keep this model",
            "Show these settings and features beside whatever you try next. If you edit rows, "
            "both models learn from the edited ones, so that their scores stay comparable.",
            partial(self.set_option, "pinned", True),
        )
        self.kept = ComboBox("Kept model", "The kept model to show beside this one.", letters=20)
        self.kept.chosen.connect(self._show_kept)
        workspace.kept_changed.connect(self.request_refresh)
        self.boxes = {
            name: check_box(baseline.title, baseline.help, True, self.request_refresh)
            for name, baseline in SIMPLE_BASELINES.items()
        }
        bar = hbox(self.keep, self.kept)
        bar.addStretch(1)
        for box in self.boxes.values():
            bar.addWidget(box)
        body = QWidget()
        self._body, self._charts = QHBoxLayout(body), QHBoxLayout()
        self._body.setContentsMargins(0, 0, 0, 0)
        self._body.addWidget(self.maps)
        self._body.addLayout(self._charts)
        for chart in (self.folds, self.curves):
            self._charts.addWidget(chart, 1)
        self._arrange([self.cards["current"]])
        return stacked(bar, body, self.note, grow=body)

    def blocker(self) -> Blocker | None:
        rows = len(self.trainer.target.table)
        if rows <= _MOST_ROWS:
            return None
        return Blocker(
            f"Comparing trains each model some forty times, which takes too long on {rows:,} "
            f"rows; the limit is {_MOST_ROWS:,}.",
            (subset_fix(self.workspace, _SUBSET_ROWS),),
        )

    def enter(self) -> None:
        self._charted: list[object] = [None, None]
        self._verdict = ""
        for box in self.boxes.values():
            box.setChecked(True)

    def refresh(self) -> None:
        shown, entries = self.current_plane(), self._entries()
        self.kept.set_options([(None, "No kept model"), *((m, m.name) for m in self._offered())])
        self.kept.set_value(self._shown_kept())
        self.kept.setVisible(self.kept.count() > 1)
        self._arrange([self.cards[name] for name in entries])
        for name in self.cards:
            self._follow(name, entries.get(name), shown)
        for name in entries:
            self._show_card(name, entries, shown)
        scores = {name: each.value.held_out for name, each in self._results.items() if each.value}
        curves = {name: each.value for name, each in self._curves.items() if each.value}
        curves = {name: curve for name, curve in curves.items() if len(curve.rows)}
        if scores != self._charted[0]:
            self.folds.show_scores(scores)
            self._verdict = best_two_summary(scores) if scores else ""
        if curves != self._charted[1]:
            self.curves.show_curves(curves)
        self._charted = [scores, curves]
        results = [self._results[name] for name in entries]
        complete = all(each.value or each.problem or each.stopped for each in results)
        best = max(scores, key=lambda name: scores[name].accuracy) if scores and complete else None
        if shown is not None and complete:
            stalled = any(not curve.converged for curve in curves.values())
            tuned = any(map(self._is_optimistic, entries.values()))
            notes = [
                self._verdict,
                "Tuning or picking by hand saw these rows, which flatters a model."
                if tuned
                else "",
                slice_note(shown),
                "A fit on the learning curve did not converge." if stalled else "",
            ]
            self.note.setText(" ".join(filter(None, notes)))
        else:
            stopped = [each for each in self._results.values() if each.stopped]
            self.note.setText(waiting_text(stopped[0]) if stopped else "Working…")
        few_rows = round(curves["current"].rows[0]) if "current" in curves else None
        self.report({name: name in entries for name in self.OPTIONS})
        self.report({"best": best, "few_rows": few_rows})

    def leave(self) -> None:
        for result in self._all:
            result.clear()
        self.maps.clear()

    def set_option(self, name: str, value: Any) -> None:
        wanted = as_flag(name, value)
        if name == "pinned":
            self._beside = keep_model(self.workspace) if wanted else None
        else:
            self.boxes[name].setChecked(wanted)
        self.refresh()

    def _offered(self) -> list[KeptModel]:
        return [each for each in self.workspace.kept if not each.other_target(self.trainer.target)]

    def _shown_kept(self) -> KeptModel | None:
        return next((each for each in self._offered() if each == self._beside), None)

    def _show_kept(self, model: KeptModel | None) -> None:
        self._beside = model
        self.refresh()

    def _entries(self) -> dict[str, ModelSpec]:
        project, kept = self.trainer.target, self._shown_kept()
        ticked = [name for name, box in self.boxes.items() if box.isChecked()]
        return {
            "current": spec_of(project),
            **({} if kept is None else {"pinned": spec_of_kept(kept, project)}),
            **{name: spec_of(project, name) for name in ticked},
        }

    def _is_optimistic(self, entry: ModelSpec) -> bool:
        return self.trainer.fit is not None and may_flatter(self.trainer.fit, entry.tuned)

    def _arrange(self, cards: list[ModelCard]) -> None:
        """Up to three maps stand above the charts; four make a square beside them."""
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        square = len(cards) == len(self.cards)
        self.maps.arrange(cards, 2 if square else len(cards))
        self._body.setDirection(across if square else down)
        self._charts.setDirection(down if square else across)
        self._body.setStretch(0, 13 if square else 11)
        self._body.setStretch(1, 7)

    def _follow(self, name: str, entry: ModelSpec | None, shown: Scene | None) -> None:
        """While only the settings change, the other models stay as they are."""
        result, curve = self._results[name], self._curves[name]
        project, last = self.trainer.target, self.trainer.fit
        same_rows = last is not None and last.project.same_data(project)
        if entry is not None and shown is not None:
            fit = shown.fit
            key = (entry, fit.dataset, project.validation, project.test, project.settings.seed)
            result.request(key, partial(compare_model, entry, fit))
            if result.value is None:
                curve.suspend()
            else:
                curve.request(key, partial(learning_curve_of, entry, fit))
        elif entry is None or name == "current" or not same_rows or result.value is None:
            result.suspend()
            curve.suspend()
        found, drawn = result.value, curve.value
        self.report(
            {
                f"{name}_accuracy": None if found is None else found.held_out.accuracy,
                f"{name}_training": None if found is None else found.training_accuracy,
                f"{name}_few": float(drawn.held_out[0]) if drawn and len(drawn.rows) else None,
            }
        )

    def _show_card(self, name: str, entries: dict[str, ModelSpec], shown: Scene | None) -> None:
        card, entry, result = self.cards[name], entries[name], self._results[name]
        other = entries.get("pinned" if name == "current" else "current")
        card.name(_TITLES[name], _BASELINE_KINDS.get(name) or entry.summary(other))
        card.show_scores(result.value, self._is_optimistic(entry))
        if result.value is None:
            self.maps.show_waiting(card, waiting_text(result))
        elif shown is not None:
            self.maps.show_content(card, model_content(shown, result.value))
