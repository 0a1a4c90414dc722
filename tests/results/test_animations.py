import numpy as np
import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.results.animations import Timing, shown_steps, sweep_values


@pytest.mark.parametrize("steps", [1, 5, 39, 40, 41, 82, 10_000])
def test_playback_has_its_first_steps_and_its_last_and_none_twice(steps):
    shown = shown_steps(steps, 40)
    assert shown[:2] == [0, 1] and shown[-1] == steps
    assert len(shown) == min(40, steps + 1) and (np.diff(shown) > 0).all()


def test_a_sweep_may_run_downwards():
    assert sweep_values("C", 10, 0.1, 5) == [10, 3.16, 1, 0.316, 0.1]


@pytest.mark.parametrize("ends", [(0, 1), (-1, 1), (1, np.inf), (1, np.nan), (2, 2)])
def test_a_sweep_needs_two_usable_ends(ends):
    with pytest.raises(InputError):
        sweep_values("C", *ends, 10)


@pytest.mark.parametrize(
    ("timing", "seconds_to_train", "words"),
    [
        (Timing(301, 60, 600, 400), 0, "2 to 300 frames"),
        (Timing(124, 60, 1350, 900), 0, "2 to 123 frames"),
        (Timing(40, 121, 600, 400), 0, "1 to 120 seconds"),
        (Timing(51, 1, 600, 400), 0, "50 frames a second"),
        (Timing(40, 5, 600, 400), 16, "limit of 10 minutes"),
    ],
)
def test_what_is_too_long_is_refused(timing, seconds_to_train, words):
    with pytest.raises(InputError, match=words):
        timing.check(seconds_to_train)
