"""The explanation in words and figures."""

from __future__ import annotations

import numpy as np
from PySide6.QtWidgets import QTabWidget

from svm_desktop.analysis.teaching.explanation import Explanation, InterceptVotes
from svm_desktop.contracts.wording import counted, format_value
from svm_desktop.results.fit import Fit
from svm_desktop.views.learn.controls import Verdict, stacked
from svm_desktop.views.learn.explain.term_table import TermTable, signed
from svm_desktop.views.theme import Appearance
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.text import describe, plain_label, shortened

_TERM_HEADINGS = (
    ("αy", "The support vector's weight, with the sign of its class."),
    ("K", "The kernel between it and the place explained."),
    ("αyK", "Their product: what this support vector adds to f."),
)
_VOTE_HEADINGS = (
    ("y", "The sign of its class, which is also its f."),
    ("Σ αyK", "The sum of all the terms at this row."),
    ("y − Σ", "The b that puts this row exactly on its margin plane."),
)
_LONGEST_NAME = 12


class ExplainPanel:
    def __init__(self, appearance: Appearance) -> None:
        self.verdict = Verdict(appearance)
        # Two lines at all times, or the table would jump as the pointer moves.
        self.verdict.detail.setMinimumHeight(2 * self.verdict.fontMetrics().lineSpacing())
        self.sums = FactList()
        self.terms = TermTable("Terms of f", _TERM_HEADINGS, bars=True)
        self.votes = TermTable("Free support vectors", _VOTE_HEADINGS, bars=False)
        self.about_b = plain_label(wrap=True)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.terms, "Terms, largest first")
        self.tabs.addTab(stacked(self.about_b, self.votes, growing=self.votes), "Why this b")
        describe(self.tabs.tabBar(), "Part of f", "The terms of the sum, or the constant b.")
        self.widget = stacked(
            plain_label("Point at the canvas; click to keep a row or a place.", wrap=True),
            self.verdict,
            self.sums,
            self.tabs,
            growing=self.tabs,
        )

    def show_nothing(self) -> None:
        self.verdict.say("Waiting for the model", "")
        self.sums.show_facts([])
        self.about_b.clear()
        for table in (self.terms, self.votes):
            table.show_terms(np.empty(0, dtype=np.intp), np.empty(0, dtype=np.intp), np.empty(0))

    def show_explanation(self, fit: Fit, subject: str, told: Explanation) -> None:
        model, terms = fit.model, told.terms
        label = format_value(model.classes[told.predicted])
        self.verdict.say(f"{subject} → {label}", _standing(fit, told), warning=told.inside_margin)
        facts = []
        sides = model.strategy.sides[told.machine]
        for code, own in zip(sides, (told.coef > 0, told.coef < 0), strict=True):
            name = "the rest" if code is None else format_value(model.classes[code])
            tip = f"Σ αyK over the {counted(int(own.sum()), 'support vector')} of {name}."
            facts.append(
                Fact(f"Terms of {shortened(name, _LONGEST_NAME)}", signed(terms[own].sum()), tip)
            )
        facts.append(Fact("b", signed(told.intercept), "The same at every place."))
        facts.append(Fact("f = Σ αyK + b", signed(told.f), "The sum of the three lines above."))
        self.sums.show_facts(facts)
        project = fit.project
        self.terms.show_terms(
            project.ids[told.rows], project.colours[told.rows], told.coef, told.kernel_values, terms
        )

    def show_votes(self, fit: Fit, votes: InterceptVotes, intercept: float) -> None:
        project, count = fit.project, len(votes.rows)
        self.votes.show_terms(
            project.ids[votes.rows], project.colours[votes.rows], votes.y, votes.sums, votes.values
        )
        self.votes.setVisible(count > 0)
        if count:
            self.about_b.setText(
                "A free support vector lies where f = y, so each one gives b = y − Σ αyK. "
                f"The mean over {counted(count, 'such row')} is {signed(votes.values.mean())}."
            )
        else:
            self.about_b.setText(
                "No support vector is free, so none lies on a margin plane to fix b. Every b in a "
                f"range is optimal, and {signed(intercept)} is the middle of that range."
            )


def _standing(fit: Fit, told: Explanation) -> str:
    if told.inside_margin:
        text = "Inside the margin: less sure, but it keeps its class."
    else:
        text = "On a margin plane: |f| = 1." if told.on_margin else "Outside the margin: |f| > 1."
    if len(fit.model.classes) > 2:
        return f"f is that of {fit.model.machine_name(told.machine)}. {text}"
    return text
