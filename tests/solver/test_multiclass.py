import numpy as np

from svm_desktop.solver import MulticlassStrategy


def test_a_tie_of_votes_goes_to_the_largest_summed_value():
    strategy = MulticlassStrategy("ovo", 3)
    assert strategy.sides == ((1, 0), (2, 0), (2, 1))
    cycles = np.array([[1.0, -5, 1], [5, -1, 1], [1, -1, 5]])
    assert strategy.classify(cycles).tolist() == [0, 1, 2]


def test_summed_values_never_overturn_a_vote():
    assert MulticlassStrategy("ovo", 3).classify(np.array([[-1e-9, -1e-9, 1e9]])).tolist() == [0]


def test_the_thrifty_form_gives_its_last_class_what_no_machine_claims():
    strategy = MulticlassStrategy("thrifty", 3, last=1)
    values = np.array([[-1.0, -2], [0.5, -2], [0.5, 2]])
    assert strategy.sides == ((0, None), (2, None))
    assert strategy.classify(values).tolist() == [1, 0, 2]
    assert strategy.lead(values, strategy.classify(values)).tolist() == [1, 0.5, 2]


def test_the_lead_is_the_winners_least_decision_value():
    strategy, values = MulticlassStrategy("ovo", 4), np.random.default_rng(0).normal(size=(700, 6))
    pairwise = np.full((700, 4, 4), np.inf)
    for f, (positive, negative) in zip(values.T, strategy.sides, strict=True):
        pairwise[:, positive, negative], pairwise[:, negative, positive] = f, -f
    winners, rows = strategy.classify(values), np.arange(700)
    wins = (pairwise > 0).sum(axis=2)
    assert np.array_equal(wins[rows, winners], wins.max(axis=1))
    assert np.array_equal(strategy.lead(values, winners), pairwise.min(axis=2)[rows, winners])
