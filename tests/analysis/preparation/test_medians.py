"""The medians that fill missing cells, which are found a few columns at a time."""

import numpy as np
import pandas as pd
import pytest

from svm_desktop.analysis.dataset import make_dataset
from svm_desktop.contracts.parameters import Settings


@pytest.mark.parametrize("shape", [(7, 5), (300, 251), (9001, 19)])
@pytest.mark.parametrize("missing", [0, 0.4])
def test_they_are_those_of_pandas(shape, missing):
    random = np.random.default_rng(0)
    x = random.normal(size=shape)
    x[:, ::2] = x[:, ::2].round()
    x[random.random(shape) < missing] = x[:, 3] = np.nan
    preparation, _ = make_dataset(x, np.arange(len(x)) % 2).prepared(Settings())
    expected = pd.DataFrame(x).median().fillna(0)
    np.testing.assert_allclose(preparation.typical_row().numbers[0], expected, rtol=1e-14)
