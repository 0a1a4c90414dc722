import pytest

from svm_desktop.results.scoring import Evaluation
from svm_desktop.views.canvas.row_layer import RowLayer
from svm_desktop.workspace import trainer
from svm_desktop.workspace.trainer import Trainer
from tests.monkey.run import MonkeyRun

pytestmark = pytest.mark.usefixtures("small_ensembles")


@pytest.mark.parametrize("actions", [8, pytest.param(150, marks=pytest.mark.full)])
def test_random_actions_find_no_fault(qapp, actions):
    def has_done_enough(run):
        return run.counts["actions"] >= actions and run.counts["compared with a new fit"]

    run = MonkeyRun(seed=1).play(max(3 * actions, 90), until=has_done_enough)
    assert not run.faults, "\n\n".join(map(str, run.faults))
    assert run.counts["compared with a new fit"]


@pytest.mark.parametrize(
    ("kind", "method", "broken", "message"),
    [
        (RowLayer, "draw", lambda *_: 1 / 0, "ZeroDivisionError"),
        (trainer, "fit_project", lambda *_: 1 / 0, "ZeroDivisionError"),
        (Trainer, "_follow", lambda *_: None, "the trainer aims at other"),
    ],
    ids=["in painting", "in a worker", "a stale model"],
)
def test_an_injected_fault_is_found(qapp, monkeypatch, kind, method, broken, message):
    monkeypatch.setattr(kind, method, broken)

    def is_found(run):
        return any(message in fault.text for fault in run.faults)

    assert is_found(MonkeyRun(seed=2).play(200, until=is_found))


@pytest.mark.full
@pytest.mark.parametrize(("seed", "actions"), [(1, 12), (2, 120)])
def test_wishful_use_never_certifies_noise(qapp, seed, actions):
    run = MonkeyRun(seed, wishful=True).play(actions)
    assert not run.faults, "\n\n".join(map(str, run.faults))


@pytest.mark.full
def test_a_headline_that_certifies_noise_is_found(qapp, monkeypatch):
    monkeypatch.setattr(Evaluation, "headline", Evaluation.held_out)
    monkeypatch.setattr(Evaluation, "qualifier", "")

    def is_found(run):
        return any("noise is certified" in fault.text for fault in run.faults)

    assert is_found(MonkeyRun(seed=1, wishful=True).play(200, until=is_found))
