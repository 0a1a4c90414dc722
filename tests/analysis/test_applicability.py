import numpy as np
import pandas as pd
import pytest

import svm_desktop as svm
from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.analysis.prediction import predict_rows
from svm_desktop.data.samples import sample_table


def unlike(x, y, new, groups=None, **options):
    x, new = (pd.DataFrame(each).rename(columns=str) for each in (x, new))
    model = svm.fit(x, y, **options)
    training = make_dataset(x, y, groups, model.settings)
    texts = predict_rows(model, new, training=training).flag_texts
    return np.array(["unlike every training row" in text for text in texts])


def related(rows, seed, columns):
    """The first two columns rise together."""
    x = np.random.default_rng(seed).normal(size=(rows, columns))
    x[:, 1] = x[:, 0] + 0.1 * x[:, 1]
    return x, x[:, 0] > 0


@pytest.mark.parametrize(("rows", "columns"), [(100, 2), (300, 6), (600, 40), (3000, 3)])
def test_a_broken_relation_is_flagged_and_ordinary_rows_are_not(rows, columns):
    new = related(1000, 1, columns)[0]
    new[:20, :2] = 1.5, -1.5
    found = unlike(*related(rows, 0, columns), new)
    assert found[:20].all()
    assert found[20:].mean() < 0.02


def test_the_hole_in_a_ring_is_flagged_for_a_number_too():
    angle = np.random.default_rng(0).uniform(0, 7, 200)
    ring = np.column_stack([np.cos(angle), np.sin(angle)])
    found = unlike(ring, angle, [[0, 0], [0.6, 0.8]], task="regression", gamma=0.1)
    assert found.tolist() == [True, False]


def test_real_rows_pass_until_their_columns_are_shuffled():
    table = sample_table("breast_cancer").sample(frac=1, random_state=0)
    x, y = table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy()
    assert unlike(x[:400], y[:400], x).mean() < 0.01
    assert unlike(x[:400], y[:400], np.random.default_rng(0).permuted(x[:100], axis=0)).mean() > 0.6


def test_replicates_and_rounded_values_do_not_make_every_new_row_strange():
    x, y = related(60, 0, 200)
    person = np.repeat(np.arange(60), 3)
    assert unlike(x[person], y[person], related(200, 1, 200)[0], person).mean() < 0.03
    x = np.random.default_rng(0).integers(1, 6, (500, 2))
    assert not unlike(x, x[:, 0] > 2, [[2.2, 3]]).any()
