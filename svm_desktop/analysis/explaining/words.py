"""How much each word of one text moves a machine's decision value."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.analysis.model import Model
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features

_WORDS_AT_ONCE = 200


def word_pulls(
    model: Model, row: Features, column: str, machine: int, progress: Progress = SILENT
) -> dict[str, float]:
    """For each known word of the one row's text: f less what f would be with that word's value
    at 0. With the linear kernel that is the word's weight times its value."""
    words, steps = model.preparation.free_text[column], model.preparation.steps
    done = steps.index(words) + 1
    for step in steps[:done]:
        row = step.transform(row)
    assert row.sparse is not None
    cells, first = row.sparse, len(row.schema.sparse) - len(words.vocabulary)
    own, pulls = np.flatnonzero(cells.indices >= first), dict[str, float]()
    for start in range(0, len(own), _WORDS_AT_ONCE):
        some = own[start : start + _WORDS_AT_ONCE]
        # The first copy stays whole, and each other one loses a word.
        x = row.take(np.zeros(len(some) + 1, dtype=np.intp))
        lost = cells.data[some], (np.arange(len(some)) + 1, cells.indices[some])
        without = x.sparse - csr_array(lost, shape=(len(x), cells.shape[1]))
        x = Features(x.schema, x.numbers, x.texts, without)
        for step in steps[done:]:
            x = step.transform(x)
        f = model.expansions.values(x.numbers, progress)[:, machine]
        names = (words.vocabulary[at - first] for at in cells.indices[some].tolist())
        pulls |= zip(names, (f[0] - f[1:]).tolist(), strict=True)
    return pulls
