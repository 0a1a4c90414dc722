"""A caller's array is read where it lies, and stays the caller's."""

import numpy as np
import pytest

import svm_desktop as svm
from svm_desktop.data.features import read_features


def test_it_is_not_copied_and_cannot_be_written_to():
    x = np.arange(12.0).reshape(4, 3)
    numbers = read_features(x).numbers
    assert np.shares_memory(numbers, x)
    assert not numbers.flags.writeable
    assert x.flags.writeable


@pytest.mark.parametrize("scaling", ["none", "standard"])
def test_changing_it_later_changes_no_model(scaling):
    x = np.random.default_rng(0).normal(size=(30, 3))
    y, given = x[:, 0] > 0, x.copy()
    model, expected = svm.fit(x, y, scaling=scaling), svm.fit(given, y, scaling=scaling)
    np.testing.assert_array_equal(x, given)
    x[:] = 0
    np.testing.assert_array_equal(model.decision_function(given), expected.decision_function(given))
