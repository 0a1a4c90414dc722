"""The window while the solver is being compiled."""

import sys

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher
from PySide6.QtCore import QThread

from svm_desktop.data.roles import suggest_roles
from svm_desktop.data.samples import SAMPLES
from svm_desktop.project.state import new_project
from svm_desktop.solver import THREAD_STACK_BYTES, plain
from svm_desktop.workspace import trainer
from svm_desktop.workspace.jobs import Jobs
from svm_desktop.workspace.scores import Scores
from svm_desktop.workspace.workspace import new_document
from tests.datasets import noise_table
from tests.solver.slow_compiler import slow_compiler
from tests.workflows.actions import canvas_image


@pytest.fixture
def compiler(monkeypatch):
    """The job that waits for it is always running, so the driver must not wait for that job."""

    def is_idle(jobs):
        return sum(slot.running is not None for slot in jobs.slots) <= 1

    with slow_compiler() as compiler:
        monkeypatch.setattr(Jobs, "idle", property(is_idle))
        yield compiler


@pytest.fixture
def compiled_calls(compiler, monkeypatch):
    """The compiled functions that Python calls. On a real first start, each would compile."""
    calls = []
    for module in [m for name, m in sys.modules.items() if name.startswith("svm_desktop.solver")]:
        for name, value in list(vars(module).items()):
            if isinstance(value, Dispatcher):
                monkeypatch.setattr(module, name, lambda *_, name=name: calls.append(name))
    return calls


def test_points_are_dragged_and_samples_scored_without_compiled_code(compiled_calls, start_window):
    app = start_window()
    before, picture = app.shell.trainer.current, canvas_image(app)
    position = before.project.table.iloc[before.model.expansions.support[0], :2].to_numpy(float)
    app.drag_canvas(position, position + 0.4)
    app.settle()
    after = app.shell.trainer.current
    assert after.model.converged and canvas_image(app) != picture
    assert not np.array_equal(after.model.expansions.vectors, before.model.expansions.vectors)

    app.shell.documents.guards.clear()
    for title in (sample.title for sample in SAMPLES.values()):
        app.sample(title)
        assert app.shell.trainer.current.model.converged, title
        assert app.shell.feature(Scores).current is not None, title
    app.sample("Iris")
    app.task("as normal or unusual")
    assert app.shell.trainer.current.model.converged
    assert compiled_calls == []
    assert "waits for the solver" not in app.shell.notices.status.state.text()


def test_larger_work_says_that_it_waits_and_is_not_taken_for_slow(
    compiler, start_window, monkeypatch
):
    app = start_window()
    x, y = noise_table((plain.MOST_ROWS, 50), apart=8, seed=0)
    table = x.assign(label=y)
    app.workspace.open(new_document(new_project(table, suggest_roles(table, "label"), "large")))
    app.wait(lambda: "waits for the solver" in app.shell.notices.status.state.text())
    monkeypatch.setattr(trainer, "SLOW_FIT_SECONDS", 1.0)
    app.pause(1.1)
    compiler.finish()
    app.wait(lambda: app.shell.notices.status.state.text().startswith("Trained"))
    assert app.shell.trainer.automatic


def test_a_job_has_a_large_stack(qtbot):
    jobs = Jobs()
    slot = jobs.slot()
    with qtbot.waitSignal(slot.done) as done:
        slot.start(lambda _: QThread.currentThread().stackSize())
    assert done.args == [THREAD_STACK_BYTES]
