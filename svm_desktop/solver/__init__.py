"""Arrays in, arrays out: kernels, SMO, many classes and calibration.

Other packages import these names alone.
"""

from svm_desktop.solver.calibration import MIN_PROBABILITY, Calibration, HeldOutValues, fit_sigmoids
from svm_desktop.solver.dual.dense import MOST_DENSE_ROWS, solve_dense
from svm_desktop.solver.dual.variables import Formulation
from svm_desktop.solver.first_start import begin_preparing, compiling_on_demand, wait_until_prepared
from svm_desktop.solver.formulations import c_svc, epsilon_svr, one_class
from svm_desktop.solver.held_out_folds import own_held_out_values
from svm_desktop.solver.kernels.expansions import KernelExpansions, Machine
from svm_desktop.solver.kernels.forms import Kernel
from svm_desktop.solver.kernels.plane import plane_values
from svm_desktop.solver.multiclass import MulticlassStrategy
from svm_desktop.solver.path import PathPoint, matrix_fits, solve_path
from svm_desktop.solver.readiness import seconds_waited
from svm_desktop.solver.textbook import SmoStep, smo_steps
from svm_desktop.solver.threads import THREAD_STACK_BYTES, WorkerPool, single_threaded_blas
from svm_desktop.solver.training import TOLERANCE, OverlapError, WarmStart, train, warm_up

__all__ = [
    "MIN_PROBABILITY",
    "MOST_DENSE_ROWS",
    "THREAD_STACK_BYTES",
    "TOLERANCE",
    "Calibration",
    "Formulation",
    "HeldOutValues",
    "Kernel",
    "KernelExpansions",
    "Machine",
    "MulticlassStrategy",
    "OverlapError",
    "PathPoint",
    "SmoStep",
    "WarmStart",
    "WorkerPool",
    "begin_preparing",
    "c_svc",
    "compiling_on_demand",
    "epsilon_svr",
    "fit_sigmoids",
    "matrix_fits",
    "one_class",
    "own_held_out_values",
    "plane_values",
    "seconds_waited",
    "single_threaded_blas",
    "smo_steps",
    "solve_dense",
    "solve_path",
    "train",
    "wait_until_prepared",
    "warm_up",
]
