"""The `.svmproj` file, which docs/project-format.md describes."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from svm_desktop.analysis.calibrating import calibrate
from svm_desktop.analysis.model import Model
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.project.edited_model import with_column_edits
from svm_desktop.project.file.archive import read_archive, write_archive
from svm_desktop.project.file.arrays import ArrayReader, ArrayWriter
from svm_desktop.project.file.contents import Contents, check_contents
from svm_desktop.project.file.damage import DamagedFile, UnknownVariant
from svm_desktop.project.file.keys import CONTENTS
from svm_desktop.project.file.upgrades import upgrade

__all__ = ["SUFFIX", "Contents", "load_model", "load_project", "save_project", "trained_model"]

SUFFIX = ".svmproj"


def save_project(
    path: str | os.PathLike[str], contents: Contents, progress: Progress = SILENT
) -> None:
    """Write the whole file or, after any failure, leave the old one as it was."""
    check_contents(contents)  # Never replace a good file by one that will not open.
    arrays = ArrayWriter()
    write_archive(path, CONTENTS.write(contents, arrays), arrays, progress)


def load_project(path: str | os.PathLike[str], progress: Progress = SILENT) -> Contents:
    name = Path(path).name
    try:
        document, block = read_archive(Path(path), progress)
        upgrade(document, block)
        contents = CONTENTS.read(document, ArrayReader(block))
        check_contents(contents)
    except DamagedFile as damage:
        raise InputError(f"“{name}” is damaged: {damage}.") from damage
    except UnknownVariant as variant:
        raise InputError(
            f"“{name}” uses {variant}, which needs a newer SVM Desktop, so update the app."
        ) from variant
    except MemoryError as error:
        raise InputError(f"“{name}” needs more memory than is free.") from error
    return contents


def load_model(project_path: str | os.PathLike[str]) -> Model:
    """The trained model of a project saved by the window or by `svm-desktop train --save`."""
    contents = load_project(project_path)
    return with_column_edits(trained_model(contents, Path(project_path).name), contents.project)


def trained_model(contents: Contents, name: str) -> Model:
    """The window calibrates after it trains, and a save may have come between the two."""
    model, settings = contents.model, contents.project.settings
    if model is None:
        raise InputError(
            f"“{name}” holds no trained model; open it in the window, train and save again."
        )
    if settings.probability and model.calibration is None:
        return calibrate(replace(model, settings=settings), contents.project.dataset())
    return model
