"""Puts the window together from its features."""

from __future__ import annotations

from PySide6.QtCore import QSettings

from svm_desktop.project.starters import generated_project
from svm_desktop.views import (
    application,
    data,
    evaluate,
    exporting,
    help,
    importing,
    learn,
    lecturing,
    models,
    predicting,
    preparation,
    saving,
    spectra,
    tune,
    workbench,
)
from svm_desktop.views.shell.shell import Shell
from svm_desktop.workspace.workspace import new_document

# A feature may use those before it.
FEATURES = (
    workbench,
    importing,
    data,
    evaluate,
    models,
    preparation,
    spectra,
    tune,
    saving,
    predicting,
    exporting,
    learn,
    help,
    lecturing,
    application,
)


def build_shell(preferences: QSettings) -> Shell:
    """A window, not yet shown, with a working example open."""
    document = new_document(generated_project("moons"))
    shell = Shell(document, preferences)
    for feature in FEATURES:
        feature.install(shell)
    shell.workspace.open(document)
    return shell
