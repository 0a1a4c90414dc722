"""Which of the user's columns the model relies on."""

from __future__ import annotations

from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from svm_desktop.analysis.evaluation.bands import RUNS
from svm_desktop.analysis.evaluation.importance import Importance
from svm_desktop.contracts.wording import counted, listed, quoted_names, typeset_number
from svm_desktop.project.state import Project
from svm_desktop.results.scoring import Evaluation
from svm_desktop.results.spectra import importance_bands
from svm_desktop.views.evaluate.pane import Pane, has_targets
from svm_desktop.views.evaluate.why.bar_chart import BarChart
from svm_desktop.views.plot_numbers import named_columns
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.spectra.bands_plot import BandsPlot
from svm_desktop.views.spectra.range_menu import RangeMenu
from svm_desktop.views.theme import Appearance, mix
from svm_desktop.views.widgets.buttons import check_box
from svm_desktop.views.widgets.layouts import vbox
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.scores import ScoreDetails, Scores


class ImportanceChart(BarChart):
    def __init__(self, appearance: Appearance) -> None:
        tip = "The mean and the standard deviation over several shuffles of each column."
        super().__init__("Permutation importance", tip, appearance)

    def show_importance(self, importance: Importance) -> None:
        self.caption = _summary(importance)
        self.set_titles(importance.title, "")
        self.legend.show_entries([(None, f"whiskers: ± 1 SD over {importance.shuffles} shuffles")])
        self.show_drawing(partial(self._draw_drops, importance), partial(_table, importance))

    def _draw_drops(self, importance: Importance) -> None:
        theme, order = self.appearance.theme, _shown(importance)
        drop, spread = (importance.scale * v[order] for v in (importance.drop, importance.spread))
        self.add_bars(0.0, drop, [mix(theme.base, theme.accent, 0.7)] * len(order))
        self.add_whiskers(drop, spread)
        least = 0.0 if importance.has_unit else importance.scale / 100
        across = ((drop - spread).min(initial=0), (drop + spread).max(initial=least))
        self.lay_out([importance.names[at] for at in order], across)


class ImportancePane(Pane):
    def __init__(self, shell: Shell) -> None:
        self._source = shell.feature(ScoreDetails)
        super().__init__(shell.feature(Scores), [self._source.importance])
        self.chart = ImportanceChart(shell.appearance)
        self.spectrum = BandsPlot(shell.appearance)
        self.spectrum.hide()
        RangeMenu(self.spectrum, shell.workspace)
        self.note = plain_label(muted=True, wrap=True)
        self.banded = check_box(
            "Shuffle neighbours together",
            "Take the columns in bands. In a spectrum, no single column is missed.",
        )
        self.top_bar.setContentsMargins(4, 4, 4, 0)
        self.top_bar.setSpacing(8)
        self.top_bar.addWidget(self.note, 1)
        self.top_bar.addWidget(self.banded)
        vbox(self.chart, self.spectrum, parent=self.body, margins=(4, 4, 4, 4))
        self.banded.clicked.connect(self._source.set_banded)

    @staticmethod
    def applies_to(project: Project) -> bool:
        return has_targets(project)

    def refresh(self) -> None:
        found, chosen = self._source.importance.value, self._source.banded is not None
        wide = len(self.scores.trainer.target.roles.features) > RUNS
        # Features that a step picks one by one have no neighbours, unless they are a spectrum.
        picked = found is None or (found.metric is None and not found.banded)
        self.banded.setVisible(wide and (chosen or not picked))
        self.banded.setChecked(found.banded if found else bool(self._source.banded))
        self.note.setText(" ")
        super().refresh()

    def blocker(self) -> Notice | None:
        importance = self._source.importance.value
        if importance is None or len(_shown(importance)):
            return super().blocker()
        return Notice(_summary(importance))

    def present(self, evaluation: Evaluation) -> None:
        importance = self._source.importance.value
        assert importance is not None
        self.note.setText(_summary(importance))
        self.chart.setVisible(not importance.spectral)
        self.spectrum.setVisible(importance.spectral)
        if importance.spectral:
            self.spectrum.show_bands(importance_bands(evaluation.fit, importance))
        else:
            self.chart.show_importance(importance)


def _shown(importance: Importance) -> np.ndarray:
    """Bands keep the order of the spectrum. Of many columns, only those that matter are ranked."""
    if importance.banded:
        return np.arange(len(importance.names))
    ranking = importance.ranking
    if len(importance.names) > RUNS:
        ranking = ranking[importance.drop[ranking] > 0]
    return ranking[:RUNS]


def _summary(importance: Importance) -> str:
    count, shown = len(importance.names), len(_shown(importance))
    rows = counted(importance.row_count, "held-out row")
    if importance.spectral:
        return f"On {rows}. {importance.explanation}{_off_the_axis(importance)}"
    if importance.banded:
        return f"{importance.column_count:,} columns in {count} runs of neighbours, on {rows}."
    sentences = []
    is_error = importance.has_unit
    verb, what = ("raise", "the error") if is_error else ("lower", "the score")
    if count == importance.using < importance.column_count:
        sentences.append(f"Only the {count:,} columns that some fold's model keeps were shuffled.")
    elif count < importance.column_count:
        related = "go most with the target" if is_error else "differ most between the classes"
        sentences.append(
            f"Of {importance.column_count:,} columns, only the {count:,} that {related} "
            "were shuffled."
        )
    if not shown:
        subject = "None of them" if sentences else "No single column"
        sentences.append(f"{subject} {verb}s {what} on {rows} when it is shuffled.")
    elif count > RUNS:
        costly = int((importance.drop > 0).sum())
        top = f"; these are the top {shown}" * (costly > shown)
        verb += "s" * (costly == 1)
        sentences.append(f"{costly:,} of {count:,} columns {verb} {what} on {rows}{top}.")
    else:
        idle = list(compress(importance.names, importance.drop == 0))
        unranked = f", shuffling {quoted_names(idle)} changes nothing" * bool(idle)
        sentences.append(f"On {rows}{unranked}.")
    return " ".join([*sentences, "Columns that repeat each other hide each other's worth."])


def _off_the_axis(importance: Importance) -> str:
    """The plot has no place for columns beside the spectrum, so the weightiest are named."""
    first = len(importance.bands) - importance.off_axis
    parts = [
        f"“{importance.names[at]}” adds {typeset_number(importance.drop[at], 2)}"
        for at in importance.ranking
        if at >= first and importance.drop[at] > 0
    ]
    return f" Of the other columns, {listed(parts[:3])}." if parts else ""


def _table(importance: Importance) -> pd.DataFrame:
    table = named_columns(
        ("feature", importance.names),
        (importance.title, importance.scale * importance.drop),
        ("SD over the shuffles", importance.scale * importance.spread),
    )
    return table if importance.banded else table.iloc[np.argsort(-importance.drop, kind="stable")]
