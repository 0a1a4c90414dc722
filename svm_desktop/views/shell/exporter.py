"""What every export shares: a finished model, a safe destination, a job and its messages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QAction, QDesktopServices

from svm_desktop.analysis.calibrating import calibrate
from svm_desktop.analysis.search.result import SearchResult
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.export.outcome import ExportResult
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import Evaluation, evaluate
from svm_desktop.views.shell.notice_cards import Notice
from svm_desktop.views.shell.shell import Shell
from svm_desktop.views.widgets.question import ask
from svm_desktop.workspace.jobs import JobSlot
from svm_desktop.workspace.scores import Scores
from svm_desktop.workspace.search import Searches

_LONGEST_STEM = 60


class Exporter(QObject):
    """Each export has a job slot to itself, so a second one does not cancel the first."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.window)
        self.shell = shell
        self._slots: list[JobSlot] = []
        self._spare: list[JobSlot] = []
        tip = "Hand over a report, a figure, a table or the model."
        self.menu = shell.commands.submenu("File", 400, "&Export", tip, icon="export-variant")
        self.menu.setToolTipsVisible(True)
        self._separator = self.menu.addSeparator()
        shell.documents.guards.append(self.may_stop)

    def add_to_menu(self, *actions: QAction) -> None:
        """Among the results, which stand before the models for other tools."""
        self.menu.insertActions(self._separator, actions)

    def why_no_fit(self) -> Notice | None:
        trainer = self.shell.trainer
        if trainer.previewing:
            return Notice("This model is only a preview; press Apply before you export it.")
        if trainer.current is not None:
            return None
        if trainer.busy:
            return Notice("The model is still training; export it when it has finished.")
        if trainer.problem is not None:
            return Notice(f"There is no model to export. {trainer.problem}")
        return Notice("The model is out of date; train it first.", "Train", trainer.train)

    def fit(self) -> Fit | None:
        """The finished model of the open project, or None after saying why there is none."""
        if (reason := self.why_no_fit()) is not None:
            self.shell.notices.problem(reason)
            return None
        return self.shell.trainer.current

    def destination(
        self,
        kind: str,
        ending: str,
        all_files: Callable[[Path], Sequence[Path]] = lambda path: (path,),
        also_from: Path | None = None,
    ) -> Path | None:
        """`ending` follows the data's name in the suggested file name: "report.html"."""
        source = self.shell.workspace.project.source
        stem = (source.path.stem if source.path else source.name)[:_LONGEST_STEM]
        name = f"{stem} {ending}".replace(" ", "_")
        kinds = [f"{kind} (*{Path(ending).suffix})"]
        path = self.shell.dialogs.to_save(f"Export: {kind}", kinds, name)
        if path is None:
            return None
        taken = [file for file in all_files(path) if file.exists()]
        read = [file for file in (source.path, also_from) if file and file.exists()]
        if origins := [file for file in read if any(map(file.samefile, taken))]:
            question = f"“{origins[0].name}” is the file that this data came from. Replace it?"
        elif others := [file.name for file in taken if file != path]:
            question = f"This export also writes {quoted_names(others)}. Replace what is there?"
        else:
            return path
        return path if ask(self.shell.window, question, risky="Replace") else None

    def run(self, work: Callable[[Progress], ExportResult]) -> JobSlot:
        slot = next((slot for slot in self._spare if slot.running is None), None)
        if slot is None:
            self._spare.append(slot := self.shell.workspace.jobs.slot())
            self.watch(slot)
        slot.start(work, "Exporting")
        return slot

    def watch(self, slot: JobSlot) -> None:
        """Tell the user how this slot's exports end."""
        slot.done.connect(self._show_written)
        slot.failed.connect(self.shell.notices.problem)
        slot.stopped.connect(self._show_cancelled)
        self._slots.append(slot)

    def _show_written(self, written: ExportResult) -> None:
        notices, names = self.shell.notices, quoted_names(path.name for path in written.paths)
        notices.dismiss()
        notices.show_message(f"Exported {names} to {written.paths[0].parent}.")
        if written.notes:
            lines = [f"Exported {names}.", *(f"• {note}" for note in written.notes)]
            notices.problem(Notice("\n".join(lines), warning=False))
        elif written.paths[0].suffix == ".html":
            show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(written.paths[0]))
            notices.problem(Notice(f"Exported {names}.", "Open it", show, warning=False))

    def _show_cancelled(self) -> None:
        self.shell.notices.show_message("The export was cancelled.")

    def may_stop(self) -> bool:
        if not any(slot.busy for slot in self._slots):
            return True
        if not ask(self.shell.window, "An export is still being written. Stop it?", risky="Stop"):
            return False
        for slot in self._slots:
            slot.stop()
        return True


def with_probabilities(fit: Fit, progress: Progress) -> Fit:
    """The window calibrates after it trains, and an export may come between the two."""
    settings, model = fit.project.settings, fit.model
    if not settings.probability:
        return replace(fit, model=replace(model, calibration=None))
    if model.calibration is not None and model.settings.calibration == settings.calibration:
        return fit
    return replace(fit, model=calibrate(replace(model, settings=settings), fit.dataset, progress))


def evaluator(shell: Shell, fit: Fit) -> Callable[[Progress], Evaluation]:
    """Gives the window's own scores, or works them out if it has not finished. For any thread."""
    cached, log = shell.feature(Scores).current, shell.workspace.document.log
    if cached is None or cached.fit is not fit or cached.awaits_nested or cached.awaits_imported:
        return partial(evaluate, fit, log=log)
    return lambda _: cached


def cached_searches(shell: Shell) -> tuple[SearchResult, ...]:
    searches = Searches.of(shell.workspace)
    return tuple(result for result in searches.results if not searches.outdated_by(result))
