"""Trains the model under all three strategies, and shows them, their machines or their votes."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from svm_desktop.analysis.evaluation.held_out import HeldOut
from svm_desktop.analysis.teaching.ambiguity import CLEAR, Tally, count_votes
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import SvmError
from svm_desktop.contracts.parameters import CHOICES
from svm_desktop.contracts.wording import counted, format_percent, format_value
from svm_desktop.project.starters import generated_project
from svm_desktop.results.fit import Fit, fit_project
from svm_desktop.results.scene import Scene
from svm_desktop.results.scoring import may_flatter, score_settings
from svm_desktop.views.canvas.frame import Frame, as_array
from svm_desktop.views.learn.classes.cards import (
    MachineCard,
    MarkedCard,
    SquareMaps,
    StrategyCard,
    machine_content,
    strategy_content,
)
from svm_desktop.views.learn.classes.voting import VotesPart, class_name, machine_answer
from svm_desktop.views.learn.linked_maps import slice_note, waiting_text
from svm_desktop.views.learn.quick_fixes import sample_fix, subset_fix
from svm_desktop.views.learn.tool import (
    Blocker,
    FactValue,
    PlaneTool,
    QuickFix,
    as_count,
    as_flag,
    as_place,
)
from svm_desktop.views.learn.tool_widgets import PartTabs, stacked
from svm_desktop.views.widgets.combo_box import ComboBox
from svm_desktop.views.widgets.layouts import STRETCH, captioned, hbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.background_result import BackgroundResult

STRATEGIES = CHOICES["multiclass"].options
_PARTS = {
    "schemes": ("Side by side", "The three ways to combine two-class machines."),
    "machines": ("Each machine", "Every two-class machine of the model on its own."),
    "votes": ("Votes", "How the machines decide any place that you click."),
}
_STRATEGY_FACTS = {
    "machines": "The number of machines",
    "ambiguous": "The ambiguous share of the view, from 0 to 1,",
    "accuracy": "The held-out accuracy",
}
_NOTES = {
    "schemes": "Even a hatched place gets a class: the largest f decides, or on a tied vote the "
    "largest sum of f.",
    "machines": "Faint points took no part in a machine; grey is the side of the rest. Click a "
    "place to see what each machine says there.",
    "votes": "Click a place, or select a point, to count the votes there.",
}
_PLACE_FACTS = {
    "winner": "The class that the marked place gets.",
    "votes": "The votes that the winner has there or, against the rest, its claims.",
    "claims": "How many machines have f > 0 there.",
    "ambiguous": "Whether the machines name no single class there.",
}
_PER_PAGE = 6
_MOST_CLASSES = 40
_MOST_ROWS, _SUBSET_ROWS = 20_000, 2000


class ClassesTool(PlaneTool):
    name = "classes"
    title = "Many classes"
    tip = "See how two-class machines vote, and where they tie."
    share = 1.0
    FACTS: ClassVar = {
        "part": "“schemes”, “machines” or “votes”.",
        **_PLACE_FACTS,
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
    OPTIONS: ClassVar = {
        "part": "“schemes” for all three side by side, “machines”, or “votes”.",
        "place": "The place whose votes are counted, as [x, y] in the axes' units.",
        "page": "Which six machines show, from 1.",
        "together": "Whether the whole model stands beside its machines, where there is room.",
        "margins": "Whether each machine shows its margin and its support vectors.",
    }
    ELEMENTS: ClassVar = {
        "tabs": "The tabs that choose the part.",
        "strategy": "The list of strategies.",
        "page": "The list that chooses which six machines show.",
        "last_class": "The list that chooses the last class of the M − 1 form.",
        "schemes": "The three strategies' maps.",
        "shares": "Under each of those, the ambiguous share of the view.",
        "scores": "Under each of those, the held-out accuracy.",
        "use": "Under each of those, the button that chooses it.",
        "machines": "Each machine's map.",
        "votes_map": "The model's map with every machine's line.",
        "tally": "The votes at the marked place.",
        "verdict": "Above those, the card that says which class wins, and why.",
        "note": "The line on how to read the maps.",
    }

    def build(self) -> QWidget:
        workspace, appearance, add = self.workspace, self.shell.appearance, self.elements.add
        self.cards = {
            name: StrategyCard(
                appearance, self.elements, name, partial(self._set, "multiclass", name)
            )
            for name in STRATEGIES
        }
        self.strategies = SquareMaps(workspace, list(self.cards.values()))
        self._machine_cards = [MachineCard(appearance) for _ in range(_PER_PAGE)]
        self.machines = SquareMaps(workspace, self._machine_cards)
        self.votes = VotesPart(workspace, appearance, self.elements)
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
        for page in (add("schemes", self.strategies), add("machines", self.machines)):
            self._stack.addWidget(stacked(page, grow=page))
        self._stack.addWidget(self.votes.widget)
        for card in (*self._machine_cards, self.votes.card):
            card.map.frame.clicked.connect(partial(self._click, card.map.frame))
        workspace.selection_changed.connect(self._mark_selection)
        self.strategy.chosen.connect(partial(self._set, "multiclass"))
        self.page.chosen.connect(partial(self.set_option, "page"))
        self.last.chosen.connect(partial(self._set, "last_class"))
        for signal in (
            self.tabs.currentChanged,
            *(card.map.drawn for card in self.cards.values()),
            *(each.changed for each in self._results),
        ):
            signal.connect(self.request_refresh)
        self._last_line = captioned("Last class of M − 1", self.last)
        lists = {"strategy": self.strategy, "page": self.page, "last_class": self._last_line}
        bar = hbox(add("tabs", self.tabs), STRETCH, *(add(*each) for each in lists.items()))
        return stacked(bar, self._stack, add("note", self.note), grow=self._stack)

    def example(self) -> QuickFix:
        blobs = partial(generated_project, "blobs", 150)
        return sample_fix("Try it on three classes", blobs, kernel="linear")

    def blocker(self) -> Blocker | None:
        rows, fit = len(self.trainer.target.table), self.trainer.fit
        classes = len(self.trainer.target.palette if fit is None else fit.model.classes)
        sample = self.example()
        if classes < 3:
            return Blocker(
                "Two classes need only one machine, so there is nothing to combine. Add points of "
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
                f"Training three ways takes too long on {rows:,} points; the limit is "
                f"{_MOST_ROWS:,}.",
                (subset_fix(self.workspace, _SUBSET_ROWS),),
            )
        return None

    def enter(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._marked: tuple[object, Floats] | None = None
        self._switches, self._page = {"together": True, "margins": True}, 1
        self.tabs.choose("schemes")
        self.request_refresh()

    def refresh(self) -> None:
        part, shown = self.tabs.part, self.current_plane()
        self._stack.setCurrentIndex(self.tabs.currentIndex())
        self.strategy.setVisible(part != "schemes")
        self.page.setVisible(part == "machines" and self.page.count() > 1)
        strategy = self.trainer.target.settings.multiclass
        self.strategy.set_value(strategy)
        self._last_line.setVisible(part == "schemes" or strategy == "thrifty")
        self.report({"part": part, "scheme": strategy})
        for name, card in self.cards.items():
            card.use.setChecked(name == strategy)
            self._show_strategy(card, shown)
        tally = self._count_votes(shown)
        if shown is None:
            self.votes.maps.show_waiting(self.votes.card, "Working…")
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
            self._show_machines(shown, tally)
        elif part == "votes":
            self.votes.show(shown, STRATEGIES[model.settings.multiclass], tally)
            self._mark(self.votes.card, shown.fit, tally)

    def leave(self) -> None:
        for result in self._results:
            result.clear()
        self.strategies.clear()
        self.machines.clear()
        self.votes.maps.clear()

    def set_option(self, name: str, value: Any) -> None:
        if name == "part":
            self.tabs.choose(value)
        elif name == "place":
            self._marked = self.axes, np.array(as_place(name, value))
        elif name == "page":
            self._page = as_count(name, value, 1)
        else:
            self._switches[name] = as_flag(name, value)
        self.refresh()

    def options(self) -> dict[str, Any]:
        place = {} if self._place is None else {"place": self._place.tolist()}
        return {"part": self.tabs.part, "page": self._page, **self._switches, **place}

    @property
    def _place(self) -> Floats | None:
        """A place means nothing on other axes."""
        marked = self._marked
        return marked[1] if marked is not None and marked[0] == self.axes else None

    def _click(self, frame: Frame, event: Any) -> None:
        self.set_option("place", frame.to_positions(as_array(event.pos())).tolist())

    def _mark_selection(self) -> None:
        shown = self.current_plane() if self.active else None
        if shown is not None and (row := self.selected_row(shown)) is not None:
            self.set_option("place", shown.positions[row].tolist())

    def _count_votes(self, shown: Scene | None) -> Tally | None:
        tally = None
        facts: list[FactValue | None] = [None] * len(_PLACE_FACTS)
        if shown is not None and shown.slice is not None and self._place is not None:
            model = shown.fit.model
            with suppress(SvmError):  # Far from the points, a polynomial kernel can overflow.
                values = model.expansions.values(shown.slice.encode(self._place[None]))[0]
                tally = count_votes(model.strategy, values)
                winner, claims = format_value(model.classes[tally.winner]), int((values > 0).sum())
                facts = [winner, int(tally.votes[tally.winner]), claims, tally.state != CLEAR]
        self.report(dict(zip(_PLACE_FACTS, facts, strict=True)))
        return tally

    def _mark(
        self, card: MarkedCard, fit: Fit, tally: Tally | None, machine: int | None = None
    ) -> None:
        """With one machine's answer there, or the whole model's."""
        if tally is None or self._place is None:
            card.mark.show_points()
        elif machine is None:
            card.mark.show_points((self._place, class_name(fit, tally.winner)))
        else:
            card.mark.show_points((self._place, machine_answer(fit, tally, machine)))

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

    def _show_machines(self, shown: Scene, tally: Tally | None) -> None:
        fit, model, margins = shown.fit, shown.fit.model, self._switches["margins"]
        count = len(model.expansions.machines)
        pages = [range(at, min(at + _PER_PAGE, count)) for at in range(0, count, _PER_PAGE)]
        self.page.set_options(
            (at, f"{page.start + 1}–{page.stop} of {count}") for at, page in enumerate(pages, 1)
        )
        self._page = min(self._page, len(pages))
        self.page.set_value(self._page)
        self.page.setVisible(len(pages) > 1)
        machines = pages[self._page - 1]
        cards = self._machine_cards[: len(machines)]
        whole = self._machine_cards[count : count + self._switches["together"]]  # If there is room.
        self.machines.arrange(cards + whole, 2 if len(cards + whole) in (2, 4) else 3)
        for card in whole:
            card.name("Together", STRATEGIES[model.settings.multiclass])
            self.machines.show_content(card, strategy_content(shown, fit))
            self._mark(card, fit, tally)
        for card, machine in zip(cards, machines, strict=True):
            vectors = counted(len(model.expansions.machines[machine].support), "support vector")
            card.name(model.machine_name(machine), vectors if margins else "")
            self.machines.show_content(card, machine_content(shown, machine, margins))
            self._mark(card, fit, tally, machine)
