"""Trains the model under all three strategies, and shows them together or machine by machine."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from PySide6.QtWidgets import QStackedWidget, QWidget

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.contracts.parameters import CHOICES
from svm_desktop.contracts.wording import counted, format_percent, format_value
from svm_desktop.project.starters import generated_project
from svm_desktop.results.fit import Fit, fit_project
from svm_desktop.results.scene import Scene
from svm_desktop.results.scoring import may_flatter, score_settings
from svm_desktop.views.learn.classes.cards import (
    MachineCard,
    StrategyCard,
    machine_content,
    strategy_content,
)
from svm_desktop.views.learn.linked_maps import LinkedMaps, slice_note, waiting_text
from svm_desktop.views.learn.quick_fixes import sample_fix, subset_fix
from svm_desktop.views.learn.tool import Blocker, FactValue, PlaneTool, QuickFix
from svm_desktop.views.learn.tool_widgets import PartTabs, stacked
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import hbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.background_result import BackgroundResult

STRATEGIES = CHOICES["multiclass"].options
_PARTS = {
    "schemes": ("Side by side", "The three ways to combine two-class machines."),
    "machines": ("Each machine", "Every two-class machine of the model on its own."),
}
_STRATEGY_FACTS = {
    "machines": "The number of machines",
    "ambiguous": "The ambiguous share of the view, from 0 to 1,",
    "accuracy": "The held-out accuracy",
}
_NOTES = {
    "schemes": "Even a hatched place gets a class: the largest f decides, or on a tied vote the "
    "largest sum of f.",
    "machines": "Faint rows took no part in a machine; grey is the side of the rest.",
}
_PER_PAGE = 6
_MOST_CLASSES = 40
_MOST_ROWS, _SUBSET_ROWS = 20_000, 2000


class ClassesTool(PlaneTool):
    name = "classes"
    title = "Many classes"
    tip = "See each two-class machine, and where the three ways of combining them are ambiguous."
    share = 1.0
    FACTS: ClassVar = {
        "part": "“schemes” or “machines”.",
        "classes": "The number of classes.",
        "scheme": "The strategy in use: “ovo”, “ovr” or “thrifty”.",
        "last_class": "The class that has no machine in the M − 1 form.",
        "ovr_unclaimed": "The share of the view that no machine of one against the rest claims.",
        "ovr_contested": "The share of the view that several of them claim.",
        **{
            f"{strategy}_{fact}": f"{text} of “{title}”."
            for strategy, title in STRATEGIES.items()
            for fact, text in _STRATEGY_FACTS.items()
        },
    }
    OPTIONS: ClassVar = {"part": "“schemes” for all three side by side, or “machines”."}

    def build(self) -> QWidget:
        workspace, appearance = self.workspace, self.shell.appearance
        self.cards = {
            name: StrategyCard(appearance, name, partial(self._set, "multiclass", name))
            for name in STRATEGIES
        }
        self.strategies = LinkedMaps(workspace, list(self.cards.values()))
        self.machines = LinkedMaps(workspace, [MachineCard(appearance) for _ in range(_PER_PAGE)])
        self._fits = {name: BackgroundResult[Fit](workspace, "Training") for name in STRATEGIES}
        self._scores = {
            name: BackgroundResult[HeldOut](workspace, "Scoring") for name in STRATEGIES
        }
        self._results: list[BackgroundResult[Any]] = [*self._fits.values(), *self._scores.values()]
        self.tabs, self.note = PartTabs(_PARTS), plain_label(muted=True, wrap=True)
        self.strategy = ComboBox(
            "Strategy", CHOICES["multiclass"].help, STRATEGIES.items(), letters=16
        )
        self.page = ComboBox(
            "Machines shown", "Six machines fit on the page at a time.", letters=10
        )
        self.last = ComboBox("Last class", "In the M − 1 form it gets whatever no machine claims.")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.strategies)
        self._stack.addWidget(self.machines)
        self.strategy.chosen.connect(partial(self._set, "multiclass"))
        self.last.chosen.connect(partial(self._set, "last_class"))
        for signal in (
            self.tabs.currentChanged,
            self.page.chosen,
            *(card.map.drawn for card in self.cards.values()),
            *(each.changed for each in self._results),
        ):
            signal.connect(self.request_refresh)
        caption = plain_label("Last class of M − 1")
        bar = hbox(self.tabs, self.strategy, self.page, caption, self.last, grow=self.tabs)
        return stacked(bar, self._stack, self.note, grow=self._stack)

    def example(self) -> QuickFix:
        blobs = partial(generated_project, "blobs", 150)
        return sample_fix("Try it on three classes", blobs, kernel="linear")

    def blocker(self) -> Blocker | None:
        rows, fit = len(self.trainer.target.table), self.trainer.fit
        classes = len(self.trainer.target.palette if fit is None else fit.model.classes)
        sample = self.example()
        if classes < 3:
            return Blocker(
                "Two classes need only one machine, so there is nothing to combine. Add rows of "
                "a third class, or try a sample.",
                (sample,),
            )
        if classes > _MOST_CLASSES:
            return Blocker(
                f"{classes} classes make {classes * (classes - 1) // 2:,} pairs, too many to "
                f"map side by side; the limit is {_MOST_CLASSES} classes.",
                (sample,),
            )
        if rows > _MOST_ROWS:
            return Blocker(
                f"Training three ways takes too long on {rows:,} rows; the limit is "
                f"{_MOST_ROWS:,}.",
                (subset_fix(self.workspace, _SUBSET_ROWS),),
            )
        return None

    def enter(self) -> None:
        self.tabs.choose("schemes")

    def refresh(self) -> None:
        part, shown = self.tabs.part, self.current_plane()
        self._stack.setCurrentIndex(self.tabs.currentIndex())
        self.strategy.setVisible(part == "machines")
        self.page.setVisible(part == "machines" and self.page.count() > 1)
        strategy = self.trainer.target.settings.multiclass
        self.strategy.set_value(strategy)
        self.report({"part": part, "scheme": strategy})
        for name, card in self.cards.items():
            card.use.setChecked(name == strategy)
            self._show_strategy(card, shown)
        if shown is None:
            for machine in self.machines.shown:
                self.machines.show_waiting(machine, "Working…")
            return
        model = shown.fit.model
        labels = [(label, format_value(label)) for label in model.classes.tolist()]
        self.last.set_options(labels)
        self.last.set_value(model.settings.last_class)
        if self.last.currentIndex() < 0:
            self.last.setCurrentIndex(len(labels) - 1)
        self.note.setText(f"{_NOTES[part]} {slice_note(shown)}")
        self.report({"classes": len(labels), "last_class": self.last.currentText()})
        if part == "machines":
            self._show_machines(shown)

    def leave(self) -> None:
        for result in self._results:
            result.clear()
        self.strategies.clear()
        self.machines.clear()

    def set_option(self, name: str, value: Any) -> None:
        self.tabs.choose(value)
        self.refresh()

    def _set(self, name: str, value: Any) -> None:
        self.workspace.edit_settings("Change how classes combine", **{name: value})
        self.refresh()

    def _fit_of(self, strategy: str, shown: Scene | None) -> Fit | None:
        result = self._fits[strategy]
        if shown is None:
            result.suspend()
            return None
        current = shown.fit
        last = current.project.settings.last_class if strategy == "thrifty" else None
        settings = replace(current.project.settings, multiclass=strategy, last_class=last)
        project = replace(current.project, settings=settings)
        result.request((current.dataset, settings), partial(fit_project, project, current))
        return result.value

    def _show_strategy(self, card: StrategyCard, shown: Scene | None) -> None:
        name, scores = card.strategy, self._scores[card.strategy]
        fit = self._fit_of(name, shown)
        facts: dict[str, FactValue | None] = dict.fromkeys(_STRATEGY_FACTS)
        if name == "ovr":
            facts |= {"contested": None, "unclaimed": None}
        card.share.setEnabled(fit is not None)
        if fit is None or shown is None:
            scores.suspend()
            card.name(STRATEGIES[name], card.subtitle.text())
            card.score.set_text("")
            self.strategies.show_waiting(card, waiting_text(self._fits[name]))
        else:
            project = shown.fit.project
            to_score = replace(fit, project=replace(project, settings=fit.project.settings))
            scores.request(
                (fit, project.validation, project.test), partial(score_settings, to_score)
            )
            facts["machines"] = count = len(fit.model.expansions.machines)
            stalled = "" if fit.model.converged else ", not converged"
            card.name(STRATEGIES[name], counted(count, "machine") + stalled)
            content = strategy_content(shown, fit)
            self.strategies.show_content(card, content)
            if scores.value is not None:
                facts["accuracy"] = scores.value.accuracy
                tuned = ", optimistic" if may_flatter(to_score, bool(project.tuned)) else ""
                card.score.set_text(f"{format_percent(scores.value.accuracy)} held out{tuned}")
            else:
                card.score.set_text(waiting_text(scores))
            if card.shares and card.map.drawn_for and card.map.drawn_for[0] == content:
                facts["ambiguous"] = sum(card.shares)
                if name == "ovr":
                    facts["contested"], facts["unclaimed"] = card.shares
        self.report({f"{name}_{fact}": value for fact, value in facts.items()})

    def _show_machines(self, shown: Scene) -> None:
        model = shown.fit.model
        count = len(model.expansions.machines)
        self.page.set_options(
            (start, f"{start + 1}–{min(start + _PER_PAGE, count)} of {count}")
            for start in range(0, count, _PER_PAGE)
        )
        self.page.setVisible(count > _PER_PAGE)
        machines = range(self.page.value, min(self.page.value + _PER_PAGE, count))
        cards = self.machines.cards[: len(machines)]
        whole = self.machines.cards[count : count + 1]  # Where there is room for it.
        self.machines.arrange(cards + whole, 2 if count == 3 else 3)
        for card in whole:
            card.name("Together", STRATEGIES[model.settings.multiclass])
            self.machines.show_content(card, strategy_content(shown, shown.fit))
        for card, machine in zip(cards, machines, strict=True):
            vectors = len(model.expansions.machines[machine].support)
            card.name(model.machine_name(machine), counted(vectors, "support vector"))
            self.machines.show_content(card, machine_content(shown, shown.fit, machine))
