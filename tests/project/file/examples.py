"""Projects to save, and ways to compare and to tamper with what is saved."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from svm_desktop.analysis.calibrating import fit_calibrated
from svm_desktop.analysis.evaluation.permutation import PermutationTest
from svm_desktop.analysis.search.plan import ParameterGrid, SearchPlan
from svm_desktop.analysis.search.result import CellScores, SearchResult
from svm_desktop.data.editing.columns import Cut, DeclareMissing, Formula, Recode, Retype
from svm_desktop.data.editing.conditions import Condition
from svm_desktop.data.editing.joining import Join
from svm_desktop.data.generators import GeneratorSettings
from svm_desktop.data.reading import TextForm
from svm_desktop.data.roles import ColumnRoles
from svm_desktop.data.samples import sample_table
from svm_desktop.project import edits, final_test
from svm_desktop.project.data_edits import add_column_edit, set_conditions
from svm_desktop.project.file import Contents
from svm_desktop.project.kept import KeptModel
from svm_desktop.project.page import PageState
from svm_desktop.project.score_log import ScoreLog
from svm_desktop.project.state import SeparateTest, new_project
from svm_desktop.project.view import ViewSettings

FEATURES = ("island", "bill_length_mm", "bill_depth_mm", "body_mass_g", "sex")


@cache
def full_contents():
    """A few penguins, with every optional part of a project present."""
    penguins = sample_table("penguins")
    roles = ColumnRoles("species", FEATURES)
    table = penguins.iloc[3::10]
    project = new_project(table, roles, "birds.csv", Path("birds.csv"), TextForm(";", ","))
    project = edits.delete_rows(project, np.array([1]))
    project = edits.set_cells(project, np.array([2]), {"body_mass_g": 4000.5, "sex": None})
    islands = pd.DataFrame({"name": ["Biscoe", "Dream", "Torgersen"], "area": [3.5, 0.7, 0.2]})
    for edit in (
        DeclareMissing(("year",), (2009,)),
        Retype(("year",), "text"),
        Recode("sex", {"female": "f"}),
        Cut("bill_depth_mm", (17,), "deep"),
        Formula("shape", "bill_length_mm / bill_depth_mm"),
        Join("islands.csv", "island", "name", islands),
    ):
        project = add_column_edit(project, edit)
    project = set_conditions(project, [Condition("body_mass_g", "is not", (3450,))])
    project = final_test.set_aside(project)
    project = edits.set_excluded(project, project.ids[[4, 20]], True)
    project = edits.set_settings(
        project, C=4.0, gamma=0.25, class_weight={"Chinstrap": 2.0}, probability=True
    )
    plan = SearchPlan(folds=2, grid=ParameterGrid(C=(1.0, 4.0), gamma=(0.25,)), refine=False)
    project = replace(
        project, test=SeparateTest("more.csv", penguins.iloc[::60]), tuned=plan, hand_tuned=True
    )
    recipe = GeneratorSettings("moons", 200, 0.2, 1)
    project = replace(project, source=replace(project.source, recipe=recipe))
    cells = CellScores(
        values={"C": np.array([1.0, 4.0]), "gamma": np.array([0.25, 0.25])},
        held_out={"accuracy": np.array([[np.nan, np.nan], [0.75, 1.0]])},
        training={"accuracy": np.array([np.nan, 1.0])},
        support=np.array([np.nan, 12.5]),
        converged=np.array([False, True]),
        failures=("The kernel overflows.", ""),
    )
    grids = (plan.grid,)
    search = SearchResult(project.settings, plan, 32, 32, cells=cells, grids=grids)
    view = ViewSettings(
        x="bill_length_mm",
        y="body_mass_g",
        held_row=int(project.ids[7]),
        machine=("Gentoo", "Adelie"),
        ranges=(30.0, 60.0, 2500.0, 6500.0),
    )
    model = fit_calibrated(project.dataset(), project.settings)
    return Contents(
        project,
        model,
        view,
        (search,),
        True,
        ScoreLog(frozenset({0.5, 0.75}), frozenset({1.0}), 2, True, True, True, 4, 3),
        PermutationTest("accuracy", 0.9, np.array([0.5, 0.4]), 3, "Shuffled.", True),
        (KeptModel.of(project, "Tuned <b>"),),
        PageState(
            "learn",
            ("Why",),
            "margin",
            {"optimal": False, "line": [[0.0, 1.5]]},
            (3,),
            view.machine,
            view.ranges,
        ),
    )


def assert_same(loaded, saved, place="contents", rounding=0.0):
    """Of one type and equal, however deeply nested: to the last bit, or arrays to `rounding`."""
    if isinstance(saved, pd.DataFrame):
        pd.testing.assert_frame_equal(loaded, saved, check_exact=True, check_column_type=False)
    elif isinstance(saved, np.ndarray) and rounding:
        np.testing.assert_allclose(loaded, saved, rounding, strict=True, err_msg=place)
    elif isinstance(saved, np.ndarray):
        np.testing.assert_array_equal(loaded, saved, strict=True, err_msg=place)
    elif is_dataclass(saved):
        assert type(loaded) is type(saved), place
        for name in (field.name for field in fields(saved)):
            assert_same(getattr(loaded, name), getattr(saved, name), f"{place}.{name}", rounding)
    elif isinstance(saved, Mapping):
        assert_same(tuple(loaded.items()), tuple(saved.items()), place, rounding)
    elif isinstance(saved, tuple):
        assert isinstance(loaded, tuple), place
        for index, pair in enumerate(zip(loaded, saved, strict=True)):
            assert_same(*pair, f"{place}.{index}", rounding)
    else:
        saved = saved.item() if isinstance(saved, np.generic) else saved
        assert type(loaded) is type(saved), place
        assert loaded == saved or (loaded != loaded and saved != saved), place


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("project.json")), archive.read("arrays.bin")


def pack(path, document, block):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps(document))
        archive.writestr("arrays.bin", block)
    return path
