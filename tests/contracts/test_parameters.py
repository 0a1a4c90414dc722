import math

import numpy as np
import pytest

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings


@pytest.mark.parametrize(
    "fields",
    [
        {"kernel": "gauss"},
        {"C": 0},
        {"C": math.nan},
        {"C": "1"},
        {"gamma": -1},
        {"gamma": math.inf},
        {"gamma": "auto"},
        {"degree": 2.5, "kernel": "poly"},
        {"scaling": None},
        {"class_weight": "heavy"},
        {"seed": -1},
        {"probability": "yes"},
        {"calibration": "training"},
    ],
)
def test_a_bad_value_is_refused_by_name(fields):
    with pytest.raises(InputError, match=f"^{next(iter(fields))} must be"):
        Settings(**fields)


def test_a_parameter_that_the_kernel_does_not_use_is_ignored():
    assert Settings(kernel="linear", gamma=-1, degree=0) == Settings(kernel="linear")


def test_numpy_values_become_plain_ones():
    settings = Settings(C=np.float32(2), seed=np.int64(3), probability=np.True_)
    assert [type(v) for v in (settings.C, settings.seed, settings.probability)] == [
        float,
        int,
        bool,
    ]


def test_probabilities_are_no_part_of_the_machines_settings():
    asked = Settings(C=4, probability=True, calibration="holdout")
    assert asked.for_machines() == Settings(C=4)
