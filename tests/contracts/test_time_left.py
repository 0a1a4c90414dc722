"""The estimate of the time left, on a clock that the test sets."""

from types import SimpleNamespace

import pytest

from svm_desktop.contracts import time_left
from svm_desktop.contracts.progress import Cancelled, Progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, perf_counter=lambda: clock.now)
    monkeypatch.setattr(time_left, "time", clock)
    return clock


def test_the_estimate_is_of_this_work_alone_and_waits_until_it_can_be_judged(clock):
    seen = []
    whole = Progress(lambda *report: seen.append(report))
    progress = time_left.with_time_left(whole.part(0.5, 1), "Training")
    for clock.now, fraction in [(100.1, 0.125), (110, 0.25), (400, 0.5), (500, 1)]:
        progress.report(fraction, "A stage")
    assert seen == [
        (0.5625, "Training"),
        (0.625, "Training, about 30 s left"),
        (0.75, "Training, about 5 min left"),
        (1, "Training"),
    ]
    whole.cancel()
    with pytest.raises(Cancelled):
        progress.report(1)


def test_without_a_title_the_latest_text_gets_the_estimate(clock):
    seen = []
    progress = time_left.with_time_left(Progress(lambda _, text: seen.append(text)))
    clock.now += 6
    progress.report(0.25, "Searching")
    progress.report(0.5)
    assert seen == ["Searching, about 18 s left", "Searching, about 6 s left"]
