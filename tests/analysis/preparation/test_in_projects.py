from dataclasses import replace

import numpy as np
import pytest

from svm_desktop.analysis.preparation.reduction import Selection
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.parameters import Settings
from svm_desktop.project import edits, step_edits
from svm_desktop.project.file import load_project, save_project
from svm_desktop.project.file.contents import Contents
from svm_desktop.project.file.damage import DamagedFile
from svm_desktop.project.starters import generated_project
from tests.export.cases import fit_of
from tests.project.file.examples import assert_same
from tests.spectra_cases import every_step, mixed_table


def names(project):
    return [
        step.name if is_on else f"({step.name})" for step, is_on in step_edits.listed_steps(project)
    ]


def test_the_list_keeps_its_order_through_every_edit():
    project = generated_project("moons")
    for text in ("select", "snv", "log", "pca"):
        project = step_edits.add_step(project, text)
    assert names(project) == ["snv", "log", "select", "pca"]
    project = step_edits.switch_step(project, 0, False)
    assert names(step_edits.move_step(project, 0, 3)) == ["log", "(snv)", "select", "pca"]
    assert step_edits.move_step(project, 2, 0) is project
    project = step_edits.change_step(step_edits.remove_step(project, 3), 2, k=4)
    assert project.settings.steps == ("log:offset=0", "select:k=4,by=ftest")
    assert names(edits.set_settings(project, steps=["msc"])) == ["(snv)", "msc"]
    assert step_edits.switch_step(project, 0, True).settings.steps[0] == "snv"
    with pytest.raises(InputError, match="whole number"):
        step_edits.change_step(project, 2, k=0.5)


@pytest.mark.parametrize("text", list(every_step()))
def test_a_saved_project_keeps_its_steps_and_what_they_learned(text, tmp_path):
    settings = Settings(steps=["cut:low=1,high=2", text], scaling="robust")
    fit = fit_of(mixed_table(20), settings, disabled_steps=((1, "snv"),))
    contents = Contents(fit.project, fit.model)
    save_project(tmp_path / "steps.svmproj", contents)
    loaded = load_project(tmp_path / "steps.svmproj")
    assert_same(loaded, contents)
    np.testing.assert_array_equal(loaded.model.preparation.transform(fit.dataset.features), fit.x)


@pytest.mark.parametrize("ranked", [[0, 99], [-1, 0], [3, 3]])
def test_a_saved_step_that_does_not_fit_the_columns_is_refused(ranked, tmp_path):
    fit = fit_of(mixed_table(20), Settings(steps=["select:k=2"]))
    steps = (*fit.model.preparation.steps[:-1], Selection(np.array(ranked)))
    model = replace(fit.model, preparation=replace(fit.model.preparation, steps=steps))
    with pytest.raises(DamagedFile, match="other columns"):
        save_project(tmp_path / "steps.svmproj", Contents(fit.project, model))
