"""The 95 % intervals cover the truth about as often as they say, also where rows err together."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm

from svm_desktop.analysis.tasks.estimates import Sample, auc_interval, lead_over_mean, rmse_interval
from svm_desktop.analysis.tasks.metrics import class_auc, placements

TRIALS = 400


def alone(count):
    return Sample(np.arange(count), np.arange(count))


def independent(count):
    return lambda random: (alone(count), random.normal(size=count))


def long_tailed(random):
    return alone(200), random.laplace(scale=0.5**0.5, size=200)


def in_groups(random):
    groups = np.arange(200) // 10
    errors = 0.9 * random.normal(size=20)[groups] + 0.19**0.5 * random.normal(size=200)
    return Sample(np.arange(200), groups), errors


def repeated(random):
    rows = np.tile(np.arange(50), 10)
    return Sample(rows, rows), 0.96 * random.normal(size=50)[rows] + 0.28 * random.normal(size=500)


def along_an_order(random):
    series = lfilter([0.19**0.5], [1, -0.9], random.normal(size=500))[100:]
    rows = random.permutation(400)
    return Sample(rows, rows, rows.astype(float)), series[rows]


@pytest.mark.parametrize(
    "draw", [independent(10), independent(200), long_tailed, in_groups, repeated, along_an_order]
)
def test_the_interval_of_the_rmse_covers_it(draw):
    random = np.random.default_rng(0)
    low, high = np.transpose([rmse_interval(*draw(random)) for _ in range(TRIALS)])
    assert 0.92 <= np.mean((low < 1) & (high > 1)) <= 0.995


@pytest.mark.parametrize(("others", "apart"), [(10, 0.0), (100, 0.0), (10, 2.5), (100, 1.5)])
def test_the_interval_of_the_auc_covers_it(others, apart):
    random, normal, covered = np.random.default_rng(0), np.arange(100 + others) < 100, 0
    for _ in range(TRIALS):
        f = random.normal(size=len(normal)) + apart * normal
        placed = placements(normal, f)
        sides = (alone(100), placed[normal]), (alone(others), placed[~normal])
        low, high = auc_interval(float(class_auc(normal, f)), *sides)
        covered += low < norm.cdf(apart / 2**0.5) < high
    assert 0.92 <= covered / TRIALS <= 0.998


def test_the_paired_test_sees_a_line_under_outliers_and_nothing_in_noise():
    random, leads = np.random.default_rng(0), []
    for _ in range(TRIALS):
        line, other = random.normal(size=(2, 100))
        target = line + np.where(np.arange(100) < 3, 8.0, 0.1) * random.choice([-1, 1], 100)
        leads.append([lead_over_mean(alone(100), target, each) for each in (line, 0.02 * other)])
    found, false = (np.array(leads) > 1.96).mean(axis=0)
    assert found > 0.7 and false < 0.04
