import threading
import time

import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.workspace.jobs import Jobs


@pytest.fixture
def jobs(qapp):
    jobs = Jobs()
    yield jobs
    jobs.close()


def wait_until_idle(jobs, qtbot):
    qtbot.waitUntil(lambda: jobs.idle, timeout=60_000)


def heard_from(slot):
    heard = []
    for name in ("done", "partial", "failed"):
        getattr(slot, name).connect(lambda value, name=name: heard.append((name, value)))
    return heard


def until_cancelled(progress):
    while True:
        progress.check()
        time.sleep(0.001)


def test_work_runs_off_the_gui_thread(jobs, qtbot):
    slot = jobs.slot()
    heard = heard_from(slot)
    slot.start(lambda _: threading.get_ident())
    wait_until_idle(jobs, qtbot)
    assert heard[0][1] != threading.get_ident()


def test_the_newest_request_wins_and_those_between_never_run(jobs, qtbot):
    slot, ran = jobs.slot(), []
    heard = heard_from(slot)
    slot.start(until_cancelled)
    slot.start(lambda _: ran.append("between"))
    slot.start(lambda _: "newest")
    wait_until_idle(jobs, qtbot)
    assert (heard, ran) == ([("done", "newest")], [])


def test_answers_already_on_their_way_are_dropped_by_cancel(jobs, qtbot):
    slot = jobs.slot()
    heard = heard_from(slot)
    slot.start(lambda progress: progress.publish("part"))
    slot.running.wait()
    slot.cancel()
    wait_until_idle(jobs, qtbot)
    assert heard == []


def test_a_listener_to_the_newest_skips_what_has_been_overtaken(jobs, qtbot):
    each, newest = [], []
    slot = jobs.slot(partial=each.append, newest=newest.append)
    slot.start(lambda progress: [progress.publish([part]) for part in range(3)])
    slot.running.wait()
    wait_until_idle(jobs, qtbot)
    assert (each, newest) == ([[0], [1], [2]], [[2]])


def test_with_a_grace_period_the_running_job_still_delivers(jobs, qtbot):
    slot, go = jobs.slot(), threading.Event()
    heard = heard_from(slot)
    slot.start(lambda _: go.wait())
    slot.start(lambda _: "next", grace=600)
    go.set()
    wait_until_idle(jobs, qtbot)
    assert heard == [("done", True), ("done", "next")]


def test_the_grace_period_runs_out(jobs, qtbot):
    slot = jobs.slot()
    heard = heard_from(slot)
    slot.start(until_cancelled)
    slot.start(lambda _: "next", grace=0.2)
    wait_until_idle(jobs, qtbot)
    assert heard == [("done", "next")]


def test_a_refusal_is_passed_on_and_a_fault_also_reaches_the_exception_hook(jobs, qtbot):
    def refuse(_):
        raise InputError("No.")

    slot = jobs.slot()
    heard = heard_from(slot)
    with qtbot.captureExceptions() as hooked:
        for work in (refuse, lambda _: 1 / 0):
            slot.start(work)
            wait_until_idle(jobs, qtbot)
    assert str(heard[0][1]) == "No."
    assert "unexpected" in str(heard[1][1])
    assert [kind for kind, _, _ in hooked] == [ZeroDivisionError]


def test_a_failure_that_nobody_listens_for_is_not_lost(jobs, qtbot):
    def refuse(_):
        raise InputError("No.")

    unheard, listened_to = [], jobs.slot()
    jobs.failed.connect(unheard.append)
    heard = heard_from(listened_to)
    for slot in (listened_to, jobs.slot()):
        slot.start(refuse)
    wait_until_idle(jobs, qtbot)
    assert (len(heard), list(map(str, unheard))) == (1, ["No."])
