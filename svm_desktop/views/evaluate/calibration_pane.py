"""The calibration view: each machine's sigmoid, and how far its probabilities come true."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QGridLayout, QHBoxLayout

from svm_desktop.analysis.evaluation.reliability import HeldOutProbabilities
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.parameters import CHOICES
from svm_desktop.contracts.wording import format_number
from svm_desktop.project import edits
from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.evaluate.calibration_charts import ReliabilityChart, SigmoidChart
from svm_desktop.views.evaluate.class_choice import ClassChoice
from svm_desktop.views.evaluate.pane import Pane, obstacle_of
from svm_desktop.views.evaluate.probability_switch import ProbabilitySwitch
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.choice import Choice
from svm_desktop.views.widgets.facts import Fact, FactList
from svm_desktop.views.widgets.flow import captioned
from svm_desktop.views.widgets.text import plain_label
from svm_desktop.workspace.probabilities import Probabilities
from svm_desktop.workspace.score_details import ScoreDetails
from svm_desktop.workspace.scores import Scores


class CalibrationPane(Pane):
    def __init__(self, shell: Shell) -> None:
        self._probabilities = shell.feature(Probabilities)
        self._graded = shell.feature(ScoreDetails).graded
        super().__init__(shell.feature(Scores), [self._probabilities.sigmoids, self._graded])
        self._shell = shell
        source = CHOICES["calibration"]
        self.source = Choice(source.symbol, source.help, source.options.items())
        self.machine = Choice("Machine", "Each two-class machine has a sigmoid of its own.")
        self.choice = ClassChoice("Class", "Whose probabilities to check.", "The likeliest")
        self.sigmoid = SigmoidChart(shell.appearance)
        self.reliability = ReliabilityChart(shell.appearance)
        self.hint = plain_label(muted=True, wrap=True)
        self.line, self.grades = FactList(), FactList()
        self._lay_out()
        self.source.chosen.connect(self._set_source)
        self.machine.chosen.connect(self.refresh_soon)
        self.choice.chosen.connect(self.refresh_soon)
        self._probabilities.changed.connect(self.refresh_soon)

    def _lay_out(self) -> None:
        controls, layout = QHBoxLayout(), QGridLayout(self.body)
        controls.addWidget(captioned(self.source.accessibleName(), self.source))
        controls.addWidget(self.machine, 1)
        controls.addStretch()
        layout.setContentsMargins(4, 4, 4, 4)
        layout.setHorizontalSpacing(24)
        layout.addLayout(controls, 0, 0)
        layout.addLayout(self.choice.in_row(self.hint), 0, 1)
        for column, parts in enumerate(
            [(self.sigmoid, self.line), (self.reliability, self.grades)]
        ):
            layout.addWidget(parts[0], 1, column)
            layout.addWidget(parts[1], 2, column)
            layout.setColumnStretch(column, 1)
        layout.setRowStretch(1, 1)

    def obstacle(self) -> Notice | None:
        if self._probabilities.wanted:
            # The sigmoid does not wait for its grades, which take five times as long.
            given_up = self._graded.stopped or self._graded.problem is not None
            return (
                obstacle_of(self._probabilities.calibrated)
                or obstacle_of(self._probabilities.sigmoids)
                or (obstacle_of(self._graded) if given_up else None)
            )
        return Notice(
            "Probabilities say how sure each prediction is. They change no predicted class.",
            "Turn probabilities on",
            partial(self._shell.feature(ProbabilitySwitch).switch, True),
        )

    def present(self, evaluation: Evaluation) -> None:
        sigmoids, graded = self._probabilities.sigmoids.value, self._graded.value
        assert sigmoids is not None
        (model, values), places = sigmoids, evaluation.fit.class_colours
        count = len(model.expansions.machines)
        self.source.set_value(model.settings.calibration)
        self.machine.set_options((at, model.machine_name(at)) for at in range(count))
        self.machine.setVisible(count > 1)
        machine, code = self.machine.value, self.choice.code_among(evaluation)
        self.sigmoid.show_sigmoid(model, values, machine, places)
        self.reliability.show_graded(evaluation.fit, graded, code)
        self.line.show_facts(_sigmoid_facts(model, machine))
        self.grades.show_facts(_grades(graded) if graded else [])
        self.hint.setText("Numbers count rows." if graded else "Being scored…")

    def _set_source(self, source: str) -> None:
        change = partial(edits.set_settings, calibration=source)
        self._shell.workspace.edit("Change the calibration", change)


def _sigmoid_facts(model: Model, machine: int) -> list[Fact]:
    calibration = model.calibration
    assert calibration is not None
    faults = {
        "assumed: no row to hold out": calibration.assumed,
        "flat: f says little": calibration.flat,
        "reversed: f misleads": calibration.reversed,
    }
    slope = next((text for text, marked in faults.items() if marked[machine]), "rises with f")
    a, b = calibration.slopes[machine], calibration.offsets[machine]
    half = f"f = {format_number(-b / a, 3)}" if a else "nowhere"
    return [
        Fact("Slope", slope, "A sound sigmoid rises: the further from the boundary, the surer."),
        Fact("P = ½ at", half, "The predicted class changes at f = 0, whatever this says."),
    ]


def _grades(graded: HeldOutProbabilities) -> list[Fact]:
    guess = graded.by_guessing()
    against = "Lower is better. Guessing gives every row the classes' shares."
    return [
        Fact(
            "Log loss",
            f"{graded.log_loss:.3f} (guessing {guess.log_loss:.3f})",
            f"The mean of −ln P(true class). {against}",
        ),
        Fact(
            "Brier score",
            f"{graded.brier:.3f} (guessing {guess.brier:.3f})",
            f"The mean squared error of the probabilities. {against}",
        ),
    ]
