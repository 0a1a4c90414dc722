"""A walk up the values of C at one γ: what a grid search asks of the solver.

The machines share one kernel matrix where it fits. Each climbs through C from its own last
solution, and one pass over the held-out rows then serves every machine at many values of C.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.budget import Budget, current_budget
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.solver.embedding import Embedding
from svm_desktop.solver.kernels import Kernel
from svm_desktop.solver.lanes import padded
from svm_desktop.solver.layout import Layout, Order, machine_sizes
from svm_desktop.solver.multiclass import Scheme
from svm_desktop.solver.problem import AT_CEILING, CONVERGED, Desk
from svm_desktop.solver.solving import solve_stairs
from svm_desktop.solver.stairs import new_stairs
from svm_desktop.solver.sums import gather_terms, kernel_sums
from svm_desktop.solver.threads import Crew
from svm_desktop.solver.training import TOLERANCE, OverlapError

_MATRIX_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class PathPoint:
    """The model at one C. Values are (rows, machines); `train_values` only if asked for."""

    train_values: Floats | None
    test_values: Floats
    support_count: int
    converged: bool


class _Climb(NamedTuple):
    """One machine at every C: `coef` at `rows` of the layout, in ascending order of `steps`."""

    steps: Ints
    rows: Ints
    coef: Floats
    intercepts: Floats
    verdicts: Ints
    moved: Bools
    own_values: Floats | None


def matrix_fits(class_sizes: Sequence[int] | Ints, scheme: Scheme, budget: Budget) -> bool:
    """Whether the largest machine's kernel matrix fits, so that no value is computed twice."""
    largest = max(machine_sizes(np.asarray(class_sizes), scheme))
    return 8 * largest**2 <= _MATRIX_SHARE * budget.memory


def walk_path(
    x: Floats,
    codes: Ints,
    x_test: Floats,
    kernel: Kernel,
    scheme: Scheme,
    class_weights: Floats,
    c_values: Sequence[float],
    progress: Progress = SILENT,
    *,
    budget: Budget | None = None,
    with_training: bool = True,
) -> Iterator[PathPoint]:
    """One point for each of the ascending `c_values`; the same object while C changes nothing.

    The last C may be infinite. Where that has no solution, `OverlapError` takes its turn.
    """
    budget, cs = budget or current_budget(), np.array(c_values, dtype=float)
    if not len(cs):
        return
    layout = Layout(np.asarray(x, float), Order(x, codes, scheme.class_count), kernel)
    with Crew(budget.threads, progress) as crew:
        climbs = _climb_all(layout, scheme, np.asarray(class_weights, float), cs, budget, crew)
    verdicts = np.array([climb.verdicts for climb in climbs])
    count = len(cs) - int(math.isinf(cs[-1]) and (verdicts[:, -1] == AT_CEILING).any())
    new = np.flatnonzero(np.any([climb.moved for climb in climbs], axis=0)[:count])
    values_per_c = len(climbs) * (padded(len(x_test)) + len(x) * with_training)
    at_once = max(1, budget.memory // (32 * values_per_c + 1))
    repeats = np.diff(new, append=count)
    for first in range(0, len(new), at_once):
        steps = new[first : first + at_once]
        with Crew(budget.threads, progress) as crew:
            points = _points(layout, climbs, steps, x if with_training else None, x_test, crew)
        for point, times in zip(points, repeats[first:], strict=False):
            yield from [point] * times
    if count < len(cs):
        raise OverlapError(scheme.sides[int((verdicts[:, -1] == AT_CEILING).argmax())])


def _climb_all(
    layout: Layout, scheme: Scheme, weights: Floats, cs: Floats, budget: Budget, crew: Crew
) -> list[_Climb]:
    order = layout.order
    sizes = machine_sizes(order.class_sizes, scheme)
    memory = int(_MATRIX_SHARE * budget.memory)
    if 8 * layout.size**2 <= memory and (not layout.is_linear or layout.depth > max(sizes)):
        layout.share_matrix(crew)
    ceilings = np.array([layout.ceiling(math.isinf(c)) for c in cs])
    row_weights = weights[order.codes] * order.real
    climbs: dict[int, _Climb] = {}
    desks = threading.local()

    def climb_machine(index: int) -> None:
        if not hasattr(desks, "own"):
            desks.own = Desk(max(sizes), layout.depth, memory // min(budget.threads, len(sizes)))
        cut = order.cut(scheme.sides[index])
        problem = layout.problem(cut, cs[0] * weights, TOLERANCE, desks.own)
        stairs = new_stairs(cs, ceilings, row_weights[cut.rows])
        solve_stairs(problem, stairs, desks.own, crew)
        steps, on = stairs.coef.nonzero()
        climbs[index] = _Climb(
            steps,
            cut.rows[on],
            cut.sign * stairs.coef[steps, on],
            cut.sign * stairs.intercepts,
            stairs.verdicts,
            stairs.moved,
            cut.sign * stairs.values if len(sizes) == 1 else None,
        )

    crew.share(range(len(sizes)), climb_machine, sum(size * size for size in sizes) * len(cs))
    layout.matrix = None
    return [climbs[index] for index in range(len(sizes))]


def _points(
    layout: Layout, climbs: list[_Climb], steps: Ints, x: Floats | None, x_test: Floats, crew: Crew
) -> list[PathPoint]:
    """The models at some `steps` of the climbs. Sum s × machines + m is machine m at the s-th."""
    place = np.full(len(climbs[0].moved), -1)
    place[steps] = np.arange(len(steps))
    places = place[np.concatenate([climb.steps for climb in climbs])]
    wanted = places >= 0
    places = places[wanted]
    machines = np.repeat(np.arange(len(climbs)), [len(climb.rows) for climb in climbs])[wanted]
    rows = np.concatenate([climb.rows for climb in climbs])[wanted]
    coef = np.concatenate([climb.coef for climb in climbs])[wanted]
    used = np.zeros((len(steps), layout.size), dtype=bool)
    used[places, rows] = True
    intercepts = np.array([climb.intercepts for climb in climbs]).T[steps].ravel()
    converged = (np.array([climb.verdicts for climb in climbs]) == CONVERGED).all(axis=0)
    embedding, sums = layout.embedding, places * len(climbs) + machines
    if layout.is_linear:
        embedding = _normals(embedding, rows, sums, coef, len(intercepts))
        rows = sums = np.arange(len(intercepts))
        coef = np.ones(len(rows))
    terms = gather_terms(rows, sums, coef)

    def values(table: Floats) -> Floats:
        found = kernel_sums(embedding, terms, intercepts, table, crew, SILENT)
        return found.reshape(len(steps), len(climbs), len(table)).transpose(0, 2, 1)

    on_test, own = values(x_test), climbs[0].own_values
    if x is None:
        on_training: Sequence[Floats | None] | Floats = [None] * len(steps)
    elif own is None:
        on_training = values(x)
    else:  # A single machine's gradient already holds them.
        on_training = np.empty((len(steps), len(x), 1))
        on_training[:, layout.order.source[layout.order.real], 0] = own[steps][:, layout.order.real]
    return [
        PathPoint(on_training[s], on_test[s], int(support), bool(converged[steps[s]]))
        for s, support in enumerate(used.sum(axis=1))
    ]


def _normals(embedding: Embedding, rows: Ints, sums: Ints, coef: Floats, count: int) -> Embedding:
    """For a linear kernel, each sum is a single point: its w."""
    points = embedding.points
    normals = csr_array((coef, (sums, rows)), shape=(count, len(points.z))) @ points.z
    return replace(embedding, points=points._replace(z=np.ascontiguousarray(normals)))
