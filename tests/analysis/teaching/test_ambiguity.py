import numpy as np

from svm_desktop.analysis.picture.contours import hatching
from svm_desktop.analysis.teaching.ambiguity import (
    CLEAR,
    CONTESTED,
    UNCLAIMED,
    ambiguity,
    count_votes,
)
from svm_desktop.solver import MulticlassStrategy


def test_a_circle_of_votes_is_ambiguous():
    # The machines are B vs A, C vs A and C vs B.
    values = np.array([[9, -1, 1], [-1, 50, -1], [1, 1, 1], [-1, -1, 1]], dtype=float)
    assert ambiguity(MulticlassStrategy("ovo", 3), values).tolist() == [
        CONTESTED,
        CONTESTED,
        CLEAR,
        CLEAR,
    ]


def test_against_the_rest_none_or_several_may_claim():
    values = np.array([[-1, -2, -3], [1, -1, -1], [1, 2, -1]], dtype=float)
    assert ambiguity(MulticlassStrategy("ovr", 3), values).tolist() == [UNCLAIMED, CLEAR, CONTESTED]
    assert ambiguity(MulticlassStrategy("thrifty", 3), values[:, :2]).tolist() == [
        CLEAR,
        CLEAR,
        CONTESTED,
    ]


def test_hatching_covers_the_mask_and_nothing_else():
    mask = np.zeros((60, 90), dtype=bool)
    mask[10:30, 50:90] = mask[40:60, 0:20] = True
    strokes = hatching(mask, 5)
    covered = np.zeros_like(mask)
    for (column, row), (_, end) in (strokes + 0.5).astype(int):
        along = np.arange(end - row)
        covered[row + along, column + along] = True
    assert not (covered & ~mask).any()
    assert covered.sum() == mask.sum() / 5
    assert not len(hatching(mask & False, 5))


def test_the_tally_explains_the_winner():
    random = np.random.default_rng(0)
    for name in ("ovo", "ovr", "thrifty"):
        strategy, ties = MulticlassStrategy(name, 5, 2), 0
        for values in random.normal(size=(200, len(strategy.sides))):
            tally = count_votes(strategy, values)
            assert tally.votes.sum() == (10 if name == "ovo" else (values > 0).sum())
            assert tally.winner == max(range(5), key=lambda c: (tally.votes[c], tally.strengths[c]))
            ties += tally.state == CONTESTED
        assert ties > 10
