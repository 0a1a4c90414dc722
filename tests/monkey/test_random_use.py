import pytest

from svm_desktop.views.canvas.row_layer import RowLayer
from svm_desktop.workspace.trainer import Trainer
from tests.monkey.run import MonkeyRun


def test_random_actions_find_no_fault(qapp):
    run = MonkeyRun(seed=1).play(150)
    assert not run.faults, "\n\n".join(map(str, run.faults))
    assert run.counts["compared with a new fit"]


@pytest.mark.parametrize(
    ("kind", "method", "broken", "message"),
    [
        (RowLayer, "draw", lambda *_: 1 / 0, "ZeroDivisionError"),
        (Trainer, "_prepare", lambda *_: 1 / 0, "ZeroDivisionError"),
        (Trainer, "_follow", lambda *_: None, "the trainer aims at other"),
    ],
    ids=["in painting", "in a worker", "a stale model"],
)
def test_an_injected_fault_is_found(qapp, monkeypatch, kind, method, broken, message):
    monkeypatch.setattr(kind, method, broken)
    assert any(message in fault.text for fault in MonkeyRun(seed=2).play(40).faults)
