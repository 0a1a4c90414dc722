import pytest

from svm_desktop.views.canvas.row_layer import RowLayer
from svm_desktop.workspace.training import Trainer
from tests.rough.sitting import Sitting


def test_random_actions_bring_no_fault_to_light(qapp):
    sitting = Sitting(seed=1).play(150)
    assert not sitting.faults, "\n\n".join(map(str, sitting.faults))
    assert sitting.tally["compared afresh"]


@pytest.mark.parametrize(
    ("kind", "method", "broken", "heard"),
    [
        (RowLayer, "draw", lambda *_: 1 / 0, "ZeroDivisionError"),
        (Trainer, "_prepare", lambda *_: 1 / 0, "ZeroDivisionError"),
        (Trainer, "_follow", lambda *_: None, "the trainer aims at other"),
    ],
    ids=["in painting", "in a worker", "a stale model"],
)
def test_a_planted_fault_is_found(qapp, monkeypatch, kind, method, broken, heard):
    monkeypatch.setattr(kind, method, broken)
    assert any(heard in fault.text for fault in Sitting(seed=2).play(40).faults)
