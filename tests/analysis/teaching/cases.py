import numpy as np

from svm_desktop.analysis.teaching.machine_problem import machine_problem
from svm_desktop.project import edits
from svm_desktop.project.starters import generated_project, sample_project
from svm_desktop.results.fit import fit_project


def fitted(name, **settings):
    made_up = name in ("moons", "blobs", "circles", "unbalanced")
    project = generated_project(name, size=120) if made_up else sample_project(name)
    return fit_project(edits.set_settings(project, **settings))


def separable(**settings):
    """Two of three tight blobs. The third stays in the table, excluded."""
    project = generated_project("blobs", size=90, noise=0.1)
    project = edits.set_excluded(project, project.ids[project.colours == 1], True)
    return fit_project(edits.set_settings(project, kernel="linear", **{"C": np.inf, **settings}))


def problem_of(fit, machine=0):
    return machine_problem(fit.model, fit.dataset, fit.x, machine)
