"""Keeps each model's map, scores and learning curve in step with the rows and the settings."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from PySide6.QtWidgets import QBoxLayout, QWidget

from svm_desktop.analysis.baselines import BASELINES, SIMPLE_BASELINES
from svm_desktop.analysis.baselines.forests import TREES
from svm_desktop.analysis.teaching.learning_curve import LearningCurve
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.wording import counted, format_seconds, quoted_names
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
from svm_desktop.views.learn.tool import Blocker, PlaneTool, as_flag, as_number
from svm_desktop.views.learn.tool_widgets import stacked
from svm_desktop.views.widgets.buttons import check_box, push_button
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import FlowLayout, hbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.background_result import BackgroundResult
from svm_desktop.workspace.kept_models import keep_model

_RIVALS = {**SIMPLE_BASELINES, "forest": BASELINES["forest"]}
# Lesson files call the kept model that is shown “pinned”.
_TITLES = {"current": "Current SVM", "pinned": "Kept SVM"} | {
    name: baseline.title for name, baseline in _RIVALS.items()
}
_KINDS = {
    "logistic": "a straight boundary",
    "generative": "one cloud for each class",
    "forest": "the vote of {trees}",
}
_OUTLINE_KEYS = {
    "generative": "ellipses: 1 and 2 standard deviations",
    "forest": "{trees}; thin lines: the first tree's boxes",
}
_TREE_COUNTS = {count: counted(count, "tree") for count in (1, 10, TREES)}
_MODEL_FACTS = {
    "accuracy": "The held-out accuracy",
    "training": "The accuracy on the training points",
    "time": "The training time, as text with its unit,",
    "few": "While the learning curve shows, the held-out accuracy at its start,",
}
_MOST_ROWS, _SUBSET_ROWS = 20_000, 2000
_MOST_IN_A_LINE = 3


class CompareTool(PlaneTool):
    name = "compare"
    title = "Compare"
    tip = "See the model beside other classifiers, on the same folds."
    share = 1.0
    FACTS: ClassVar = {
        "pinned": "Whether a kept model is shown.",
        "logistic": "Whether logistic regression is shown.",
        "generative": "Whether the Gaussian per class is shown.",
        "forest": "Whether the random forest is shown.",
        "trees": "How many trees the forest has.",
        "best": "“current”, “pinned”, “logistic”, “generative” or “forest”: the best held out.",
        "few_rows": "The number of points at the start of the learning curve.",
        **{
            f"{name}_{fact}": f"{text} of “{title}”."
            for name, title in _TITLES.items()
            for fact, text in _MODEL_FACTS.items()
        },
    }
    OPTIONS: ClassVar = {
        "pinned": "True keeps the model as it is now and shows it; false hides it.",
        "kept": "The name of a kept model to show. If there is none of that name, none shows.",
        "logistic": "Whether to show logistic regression.",
        "generative": "Whether to show the Gaussian per class, with its ellipses.",
        "forest": "Whether to show a random forest, with its first tree's boxes.",
        "trees": "How many trees the forest has: 1, 10 or 100.",
    }
    ELEMENTS: ClassVar = {
        "keep": "The button that keeps a model, and the list of kept ones.",
        "logistic": "The check box for logistic regression.",
        "generative": "The check box for the Gaussian per class.",
        "forest": "The check box for the random forest.",
        "trees": "The list that sets the number of trees.",
        "maps": "Each model's name and map.",
        "scores": "The held-out accuracy above each map.",
        "training": "The training accuracy above each map.",
        "times": "The training time above each map.",
        "folds": "The chart of the scores, fold by fold.",
        "curves": "The learning curves.",
        "note": "The sentence that weighs the best two models.",
    }

    _beside: KeptModel | None = None

    def build(self) -> QWidget:
        workspace, appearance, add = self.workspace, self.shell.appearance, self.elements.add
        self.cards = {name: ModelCard(appearance, self.elements) for name in SHORT_NAMES}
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
        for name in ("generative", "forest"):
            self.cards[name].map.drawn.connect(self.request_refresh)
        body = QWidget()
        self._body, self._charts = hbox(add("maps", self.maps), parent=body), hbox()
        self._body.addLayout(self._charts)
        for name, chart in (("folds", self.folds), ("curves", self.curves)):
            self._charts.addWidget(add(name, chart), 1)
        self._arrange([self.cards["current"]])
        return stacked(self._build_bar(), body, add("note", self.note), grow=body)

    def _build_bar(self) -> QWidget:
        self.keep = push_button(
            "Keep this model",
            "Show these settings and features beside whatever you try next. If you edit points, "
            "both models learn from the edited ones, so that their scores stay comparable.",
            partial(self.set_option, "pinned", True),
        )
        self.kept = ComboBox("Kept model", "The kept model to show beside this one.", letters=20)
        self.kept.chosen.connect(self._show_kept)
        self.workspace.kept_changed.connect(self.request_refresh)
        self.boxes = {
            name: check_box(baseline.title, baseline.help, False, self.request_refresh)
            for name, baseline in _RIVALS.items()
        }
        self.trees = ComboBox("Trees", "How many trees vote.", _TREE_COUNTS.items(), letters=8)
        self.trees.chosen.connect(self.request_refresh)
        bar, add = QWidget(), self.elements.add
        flow = FlowLayout(bar)
        flow.addWidget(add("keep", hbox(self.keep, self.kept)))
        for name, control in (*self.boxes.items(), ("trees", self.trees)):
            flow.addWidget(add(name, control))
        return bar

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
        self._tick_defaults()

    def reset(self) -> None:
        self._beside = None
        self._tick_defaults()
        self.refresh()

    def options(self) -> dict[str, Any]:
        kept = self._shown_kept()
        ticked = {name: box.isChecked() for name, box in self.boxes.items()}
        return ticked | {"trees": self.trees.value} | ({} if kept is None else {"kept": kept.name})

    def refresh(self) -> None:
        shown, entries = self.current_plane(), self._entries()
        self.kept.set_options([(None, "No kept model"), *((m, m.name) for m in self._offered())])
        self.kept.set_value(self._shown_kept())
        self.kept.setVisible(self.kept.count() > 1)
        self.trees.setVisible("forest" in entries)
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
                "Tuning or picking by hand saw these points, which flatters a model."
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
        self.report({name: name in entries for name in ("pinned", *_RIVALS)})
        self.report({"best": best, "few_rows": few_rows, "trees": self.trees.value})

    def leave(self) -> None:
        for result in self._all:
            result.clear()
        self.maps.clear()

    def set_option(self, name: str, value: Any) -> None:
        if name == "pinned":
            self._beside = keep_model(self.workspace) if as_flag(name, value) else None
        elif name == "kept":
            self._beside = next((each for each in self._offered() if each.name == value), None)
        elif name == "trees":
            if as_number(name, value) not in _TREE_COUNTS:
                raise InputError(f"“trees” must be one of {quoted_names(_TREE_COUNTS)}.")
            self.trees.set_value(int(value))
        else:
            self.boxes[name].setChecked(as_flag(name, value))
        self.refresh()

    def _tick_defaults(self) -> None:
        self.trees.set_value(TREES)
        for name, box in self.boxes.items():
            box.setChecked(name in SIMPLE_BASELINES)

    def _offered(self) -> list[KeptModel]:
        return [each for each in self.workspace.kept if not each.other_target(self.trainer.target)]

    def _shown_kept(self) -> KeptModel | None:
        return next((each for each in self._offered() if each == self._beside), None)

    def _show_kept(self, model: KeptModel | None) -> None:
        self._beside = model
        self.refresh()

    def _entries(self) -> dict[str, ModelSpec]:
        project, kept = self.trainer.target, self._shown_kept()
        rivals = {
            name: spec_of(project, name) for name, box in self.boxes.items() if box.isChecked()
        }
        if "forest" in rivals:
            rivals["forest"] = replace(rivals["forest"], trees=self.trees.value)
        return {
            "current": spec_of(project),
            **({} if kept is None else {"pinned": spec_of_kept(kept, project)}),
            **rivals,
        }

    def _is_optimistic(self, entry: ModelSpec) -> bool:
        return self.trainer.fit is not None and may_flatter(self.trainer.fit, entry.tuned)

    def _arrange(self, cards: list[ModelCard]) -> None:
        """Up to three maps stand above the charts; more make two lines beside them."""
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        two_lines = len(cards) > _MOST_IN_A_LINE
        self.maps.arrange(cards, -(-len(cards) // 2) if two_lines else len(cards))
        self._body.setDirection(across if two_lines else down)
        self._charts.setDirection(down if two_lines else across)
        self._body.setStretch(0, 13 * self.elements.shows("maps"))
        self._body.setStretch(1, 7 * any(map(self.elements.shows, ("folds", "curves"))))

    def _follow(self, name: str, entry: ModelSpec | None, shown: Scene | None) -> None:
        """While only the settings change, the other models stay as they are."""
        result, curve = self._results[name], self._curves[name]
        project, last = self.trainer.target, self.trainer.fit
        same_rows = last is not None and last.project.same_data(project)
        if entry is not None and shown is not None:
            fit = shown.fit
            key = (entry, fit.dataset, project.validation, project.test, project.settings.seed)
            result.request(key, partial(compare_model, entry, fit))
            if result.value is None or not self.curves.isVisible():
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
                f"{name}_time": None if found is None else format_seconds(found.seconds),
                f"{name}_few": float(drawn.held_out[0]) if drawn and len(drawn.rows) else None,
            }
        )

    def _show_card(self, name: str, entries: dict[str, ModelSpec], shown: Scene | None) -> None:
        card, entry, result = self.cards[name], entries[name], self._results[name]
        other = entries.get("pinned" if name == "current" else "current")
        kind = (_OUTLINE_KEYS if card.outline_layer.outlines else _KINDS).get(name, "")
        kind = kind.format(trees=_TREE_COUNTS[entry.trees])
        title = "Decision tree" if name == "forest" and entry.trees == 1 else _TITLES[name]
        card.name(title, kind or entry.summary(other))
        card.show_scores(result.value, self._is_optimistic(entry))
        if result.value is None:
            self.maps.show_waiting(card, waiting_text(result))
        elif shown is not None:
            self.maps.show_content(card, model_content(shown, result.value))
