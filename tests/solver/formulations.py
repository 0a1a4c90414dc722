"""The formulations without classes, with a weight for each row."""

import numpy as np

from svm_desktop import solver


def epsilon_svr(y, epsilon, weights=1.0):
    return solver.epsilon_svr(np.asarray(y, float), epsilon).weighted(np.ones(len(y)) * weights)


def one_class(count, nu, weights=1.0):
    return solver.one_class(count, nu).weighted(np.ones(count) * weights)
