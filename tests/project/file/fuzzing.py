"""Tamper with a project at random. Each result must be refused, or be fit for every use.

For a long run: python -m tests.project.file.fuzzing ROUNDS [SEED]
"""

import contextlib
import copy
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from svm_desktop.analysis.picture.surface import PixelGrid
from svm_desktop.analysis.prediction import predict_rows
from svm_desktop.contracts.errors import InputError, SvmError
from svm_desktop.project.file import load_project, save_project
from svm_desktop.project.view import first_view, fitted_view
from svm_desktop.results.fit import finished_fit, fit_project
from svm_desktop.results.scene import build_scene
from tests.project.file.examples import full_contents, pack, unpack

MEMORY_ALLOWED = 2**30
EXTREME_VALUES = [
    *(None, True, 0, 1, -1, 2, 255, 2**31 - 1, 2**63, 10**400, 0.5, -1e308, 1e308, 5e-324),
    *(float("nan"), float("inf"), "inf", "nan", "", "\0", "\ud800", "<b>", "x" * 10_000),
    *("species", "Adelie", "linear", "thrifty", "margin", "principal", "bool", "int8", "object"),
    *([], {}, [[]], [0], [0, 2**31 - 1], [2**31 - 1] * 2, ["a", "a"], [None] * 4),
]
EXTREME_BYTES = [
    *(np.array(value, "<f8").tobytes() for value in (np.nan, np.inf, 1e308, -1e308, 0, 5e-324)),
    *(np.array(value, "<i8").tobytes() for value in (-1, 1, 2**62, -(2**63), 2**63 - 1)),
]


def places(node):
    """Every (container, key) of a document."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutate(document, block, rng):
    everywhere = list(places(document))
    (parent, key), (other, other_key) = rng.choices(everywhere, k=2)
    way = rng.randrange(6)
    if way == 0:
        del parent[key]
    elif way == 1:
        parent[key] = copy.deepcopy(other[other_key])
    elif way == 2:
        start = rng.choice([node["at"] for node, name in everywhere if name == "at"] or [0])
        if type(start) is int and 0 <= start < len(block):
            start += 8 * rng.randrange(3)
            block[start : start + 8] = rng.choice(EXTREME_BYTES)
    elif way == 3 and type(parent[key]) is int:
        parent[key] += rng.choice([-1, 1, 8])
    else:
        parent[key] = copy.deepcopy(rng.choice(EXTREME_VALUES))


def use(contents, path):
    """What the window does with a project that it has opened."""
    project = contents.project
    view = fitted_view(contents.view or first_view(project), project)
    save_project(path, contents)
    for search in contents.searches:
        search.near_best.sum()
        with contextlib.suppress(SvmError):
            search.cell(0).applied_to(search.settings) if len(
                search.cells
            ) else search.best_settings
    if contents.model is not None:
        with contextlib.suppress(SvmError):
            fit = finished_fit(project, project.dataset(), contents.model)
            predict_rows(contents.model, project.table, project.table[project.roles.label])
            if scene := build_scene(fit, view):
                scene.surface(PixelGrid(*(view.ranges or (0, 1, 0, 1)), 8, 6))
            fit_project(project, fit)  # The first edit starts from the saved solution.


def fuzz(rounds, seed):
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fuzzed.svmproj")
        save_project(path, full_contents())
        older = sorted(Path(__file__).parent.glob("version-*.svmproj"))
        originals = [unpack(each) for each in (path, path, *older)]
        for number in range(rounds):
            rng = random.Random(f"{seed} {number}")
            original, original_block = originals[number % len(originals)]
            document, block = copy.deepcopy(original), bytearray(original_block)
            for _ in range(rng.choice([1, 1, 1, 2, 3])):
                mutate(document, block, rng)
            try:
                contents = load_project(pack(path, document, block))
            except InputError as error:
                assert len(str(error).encode()) < 1500 and "more memory" not in str(error)
                outcomes["refused"] += 1
            else:
                use(contents, path)
                outcomes["opened"] += 1
    return outcomes


def cap_memory():
    import resource

    pages = int(Path("/proc/self/statm").read_text().split()[0])
    limit = pages * resource.getpagesize() + MEMORY_ALLOWED
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


if __name__ == "__main__":
    fuzz(20, "warm up")  # Threads and compiled code take their address space before the cap.
    if sys.platform == "linux":
        cap_memory()
    counts = fuzz(int(sys.argv[1]), sys.argv[2:])
    print(counts["refused"], "refused,", counts["opened"], "opened")
