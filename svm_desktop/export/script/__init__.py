"""The analysis as a scikit-learn script, with its rows and folds in a file beside it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.decision_rule import wished_class
from svm_desktop.analysis.preparation.sparse_steps import Unpacking
from svm_desktop.analysis.tasks.classification import class_sizes, class_weights
from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.parameters import KERNELS
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value
from svm_desktop.data.matrices import can_unpack
from svm_desktop.data.splits import CannotSplitError, Split, Validation, split_rows
from svm_desktop.export.column_edits import edit_source, join_lookups
from svm_desktop.export.outcome import (
    ExportResult,
    UnsupportedModelError,
    check_steps,
    convergence_notes,
)
from svm_desktop.export.script.source import imports_for, literal
from svm_desktop.export.script.steps import STEPS_IN_TEMPLATE, steps_description
from svm_desktop.export.sparse_models import with_ordinary_columns
from svm_desktop.export.templating import render, write_text
from svm_desktop.results.fit import Fit
from svm_desktop.results.scoring import evaluation_plan


def script_paths(path: Path) -> tuple[Path, ...]:
    return path, path.with_name(f"{path.stem}.data.json")


def write_script(fit: Fit, path: Path, progress: Progress = SILENT) -> ExportResult:
    if (cells := fit.dataset.features.sparse) is not None and not can_unpack(cells):
        raise UnsupportedModelError(
            "The script's data file holds every cell, and this sparse table has too many; "
            "export a LIBSVM model, whose rows scikit-learn reads too."
        )
    fit = replace(fit, model=with_ordinary_columns(fit.model))
    check_steps(fit.model, lambda step, _: step.name in STEPS_IN_TEMPLATE, "The script", "a report")
    progress.report(0, "Writing the scikit-learn script")
    project, paths, splits = fit.project, script_paths(path), _splits(fit)
    data: dict[str, Any] = {"training": _rows(fit.dataset, progress.part(0, 0.5))}
    if project.test is not None:
        test_rows = evaluation_plan(project, fit.dataset).test_rows
        data["test"] = _rows(test_rows, progress.part(0.5, 0.6))
    data["folds"] = {purpose: _folds(split) for purpose, split in splits.items()}
    if decides := _decision_description(fit):
        data["folds"]["inner"] = _inner_folds(fit, splits.get("validation"), progress)
    if joins := join_lookups(project):
        data["joins"] = joins
    notes = _notes(fit, splits)
    source = partial(
        render,
        f"script/{fit.model.task.name}.py.jinja",
        [literal],
        data_file=paths[1].name,
        splits=splits,
        by_order=fit.dataset.order is not None,
        has_test="test" in data,
        notes=notes,
        decides=decides,
        edits=edit_source(project),
        grid=_grid(fit) if "tuning" in splits else None,
        score=project.tuned.score if project.tuned else None,
        **_model_description(fit),
    )
    script = source(imports=imports_for(source(imports="")))
    with atomic_write(paths[1]) as file:
        for piece in _json_pieces(data):
            progress.check()
            file.write(piece.encode())
        write_text(script, path)
    return ExportResult(paths, tuple(notes))


def _model_description(fit: Fit) -> dict[str, Any]:
    model, settings, preparation = fit.model, fit.model.settings, fit.model.preparation
    parameters = {name: getattr(settings, name) for name in ("kernel", *settings.numbers_in_use)}
    # A column that is empty in training counts for nothing, except in the width behind "scale".
    numeric = list(compress(preparation.schema.numeric, ~np.isnan(preparation.low)))
    text = list(compress(preparation.schema.text, preparation.categories))
    if len(numeric) < len(preparation.low) and "gamma" in parameters:
        parameters["gamma"] = model.expansions.kernel.gamma
    description = {
        **steps_description(model, numeric),
        "text": [*text, *preparation.free_text],
        "has_categories": bool(text),
        "free_text": list(preparation.free_text),
        "weight": fit.project.roles.weight,
        "scaling": settings.scaling if numeric else "none",
        "numeric_target": model.task.is_numeric,
        "scales_target": settings.scaling != "none",
        "parameters": parameters,
    }
    return description | (_class_description(fit, parameters) if settings.has_classes else {})


def _class_description(fit: Fit, parameters: dict[str, Any]) -> dict[str, Any]:
    settings, strategy = fit.model.settings, fit.model.strategy
    names, own = [format_value(label) for label in fit.model.classes], dict[str, Any]()
    if isinstance(settings.class_weight, Mapping):
        weights = class_weights(settings, fit.dataset.classes, fit.dataset.target).tolist()
        own["class_weight"] = dict(zip(names, weights, strict=True))
    elif settings.class_weight is not None:
        own["class_weight"] = settings.class_weight
    form = strategy.name if len(names) > 2 else "ovo"
    if form == "ovo" and len(names) > 2:
        own["break_ties"] = True
    last = names[-1 if strategy.last is None else strategy.last] if form == "thrifty" else None
    return {"parameters": parameters | own, "form": form, "last": last}


def _decision_description(fit: Fit) -> dict[str, Any]:
    """Empty without a threshold or a confidence."""
    settings, found = fit.model.settings, dict[str, Any]()
    if fit.model.held_out is None or not len(fit.model.held_out.target):
        return found
    if (wished := wished_class(settings, fit.model.classes)) is not None:
        found |= {"wished": format_value(fit.model.classes[wished]), "share": settings.least_share}
    return found | ({} if settings.confidence is None else {"confidence": settings.confidence})


def _inner_folds(fit: Fit, validation: Split | None, progress: Progress) -> list[Any]:
    """Those within each fold's training rows, and last those of all the rows."""
    found = []
    for rows in (*(np.sort(fold.train) for fold in validation or ()), fit.dataset.labelled):
        progress.check()
        try:
            split = split_rows(fit.dataset.take(rows), Validation(), fit.model.settings.seed)
        except CannotSplitError as error:
            raise UnsupportedModelError(
                "The script cannot repeat the threshold or the confidence: a fold has too few rows."
            ) from error
        found.append(_folds(split))
    return found


def _splits(fit: Fit) -> dict[str, Split]:
    """The window's own folds, by what they are for. Too few rows give none."""
    project, settings = fit.project, fit.model.settings
    wanted = {
        "validation": project.validation if project.test is None else None,
        "tuning": Validation(folds=project.tuned.folds) if project.tuned else None,
        "calibration": Validation() if project.settings.probability else None,
    }
    try:
        splits = {
            purpose: split_rows(fit.dataset, validation, settings.seed)
            for purpose, validation in wanted.items()
            if validation is not None
        }
    except CannotSplitError:
        return {}
    if "calibration" in splits and not _can_calibrate(fit.dataset, splits["calibration"]):
        del splits["calibration"]
    return splits


def _can_calibrate(dataset: Dataset, split: Split) -> bool:
    """scikit-learn needs every row held out once or, by order, every class on both sides."""
    tested = split.places[0] >= 0
    if split.trains_from is None:
        return bool(tested.all())
    trained, held_out = (
        class_sizes(dataset.classes, dataset.target[split.rows[rows]]).min()
        for rows in (split.trains_from == 0, tested)
    )
    return bool(trained >= 1 and held_out >= 2)


def _folds(split: Split) -> Any:
    if split.trains_from is None:
        return split.places.tolist()
    return {"tested_in": split.places[0].tolist(), "trains_from": split.trains_from.tolist()}


def _grid(fit: Fit) -> dict[str, list[float]]:
    plan, kernel = fit.project.tuned, fit.model.settings.kernel
    assert plan is not None
    return {
        name: [int(value) if name == "degree" else value for value in values]
        for name, values in plan.for_kernel(kernel).grid_for(kernel).items()
    }


def _notes(fit: Fit, splits: dict[str, Split]) -> list[str]:
    """These go into the script's docstring, so they quote no text of the user's."""
    model, settings = fit.model, fit.project.settings
    notes = convergence_notes(model)
    if not model.expansions.kernel.has_feature_space:
        title = KERNELS[settings.kernel].adjective
        notes.append(f"This {title} kernel can have several optima; scikit-learn may find another.")
    if any(machine.bounded.all() for machine in model.expansions.machines):
        notes.append(
            "A machine has no free support vector, so a range of b is equally good; "
            "scikit-learn may take another value from it."
        )
    if "nu" in settings.numbers_in_use:
        notes.append(
            "A free support vector lies on the boundary. SVM Desktop calls it normal; "
            "scikit-learn may call it either."
        )
    if join_lookups(fit.project):
        notes.append("The data file also holds the joined columns, for looking up new rows' ids.")
    if "tuning" in splits:
        notes.append(
            "The script's search covers the first grid of the chosen kernel, without refinement "
            "or nesting."
        )
    if settings.probability and "calibration" not in splits:
        rows = "so few rows" if fit.dataset.order is None else "on folds that lack a class"
        notes.append(f"The script has no probabilities: scikit-learn cannot calibrate {rows}.")
    elif settings.probability and (len(model.classes) > 2 or settings.calibration != "kfold"):
        notes.append(
            "scikit-learn calibrates each class against the rest on five folds, "
            "so the script's probabilities differ from the window's."
        )
    return notes


def _rows(dataset: Dataset, progress: Progress) -> dict[str, Any]:
    """The labelled rows, by column, with null for a missing cell."""
    rows = dataset.labelled
    features, columns = dataset.features.take(rows), {}
    if features.sparse is not None:
        features = Unpacking().transform(features)
    for position, name in enumerate(features.schema.numeric):
        progress.report(position / features.numbers.shape[1])
        numbers = features.numbers[:, position]
        columns[name] = np.where(np.isnan(numbers), np.array(None), numbers).tolist()
    for name, text in zip(features.schema.text, features.texts, strict=True):
        columns[name] = np.array([*text.words, None], dtype=object)[text.codes].tolist()
    names = np.array([format_value(label) for label in dataset.classes], dtype=object)
    target = dataset.target[rows]
    labels = names[target] if len(names) else dataset.task.decode(target)
    weights = {} if dataset.weights is None else {"weights": dataset.weights[rows].tolist()}
    return {"columns": columns, "labels": labels.tolist(), **weights}


def _json_pieces(value: Any) -> Iterator[str]:
    """JSON with each column on a line of its own, a piece at a time."""
    if not isinstance(value, dict):
        yield json.dumps(value, ensure_ascii=False)
        return
    yield "{"
    for position, (key, inner) in enumerate(value.items()):
        yield f"{',' if position else ''}\n{json.dumps(key, ensure_ascii=False)}: "
        yield from _json_pieces(inner)
    yield "\n}"
