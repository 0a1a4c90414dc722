"""`SVC`, `SVR` and `OneClassSVM` with scikit-learn's interface, trained by our own solver.

Nothing else in the project imports this package, because it loads scikit-learn.
"""

from svm_desktop.estimators.classification import SVC
from svm_desktop.estimators.one_machine import SVR, OneClassSVM

__all__ = ["SVC", "SVR", "OneClassSVM"]
