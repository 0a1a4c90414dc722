"""The model as LIBSVM's tools read it: a model file, a range file, the rows, and a key to them."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from scipy import sparse

from svm_desktop.analysis.dataset import Dataset
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.axis import Cropping
from svm_desktop.analysis.preparation.encoding import OneHotEncoding
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.preparation.reduction import Selection
from svm_desktop.analysis.preparation.steps import Affine, FittedStep
from svm_desktop.analysis.preparation.words import Words
from svm_desktop.contracts.arrays import Floats, Ints
from svm_desktop.contracts.files import atomic_write
from svm_desktop.contracts.parameters import CHOICES, KERNELS
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.contracts.wording import format_value, quoted_names
from svm_desktop.data.features import Schema
from svm_desktop.data.sparse_columns import tidied
from svm_desktop.export.outcome import (
    ExportResult,
    UnsupportedModelError,
    calibration_from_threshold,
    check_steps,
    convergence_notes,
    output_scale,
)
from svm_desktop.export.sparse_models import with_ordinary_columns
from svm_desktop.export.templating import render

_KERNEL_TYPES = {"linear": "linear", "poly": "polynomial", "rbf": "rbf", "sigmoid": "sigmoid"}
_SVM_TYPES = {"classification": "c_svc", "regression": "epsilon_svr", "novelty": "one_class"}


def libsvm_paths(path: Path) -> tuple[Path, ...]:
    """The model, and beside it the range file, the training rows and the key."""
    return path, *(path.with_name(path.stem + end) for end in (".range", ".rows", ".key.txt"))


def check_libsvm_holds(model: Model) -> None:
    if model.settings.kernel not in _KERNEL_TYPES:
        raise UnsupportedModelError(
            f"A LIBSVM model cannot hold the kernel “{model.settings.kernel}”."
        )
    check_steps(with_ordinary_columns(model), _holds, "A LIBSVM model")
    if len(model.classes) > 2 and (form := model.strategy.name) != "ovo":
        raise UnsupportedModelError(
            f"A LIBSVM model cannot hold the setting “{CHOICES['multiclass'].options[form]}”; "
            "choose “One against one”, or export as ONNX, which holds every form."
        )


def _holds(step: FittedStep, schema: Schema) -> bool:
    keeps_columns = step.affine(schema) is not None and not isinstance(step, Words)
    return keeps_columns or isinstance(step, Cropping | Selection)


def _features_used(preparation: Preparation) -> tuple[Ints, Affine]:
    """Each encoded column's place among LIBSVM's features, and what is done to its values.

    Those features are all the user's numeric columns, and then the 0/1 columns.
    """
    count = len(preparation.schema.numeric)
    places, form = np.arange(count), Affine(np.zeros(count), np.ones(count))
    for step, schema in zip(preparation.steps, preparation.schemas, strict=False):
        if isinstance(step, Cropping | Selection):
            kept = step.kept
            places, form = places[kept], Affine(form.origin[kept], form.slopes[kept])
        elif isinstance(step, OneHotEncoding):
            added = np.ones(sum(map(len, step.categories)))
            places = np.append(places, count + np.arange(len(added)))
            form = Affine(np.append(form.origin, 0 * added), np.append(form.slopes, added))
        elif (own := step.affine(schema)) is not None:
            form = form.then(own)
    return places, form


def _needs_scaling(preparation: Preparation) -> bool:
    """Otherwise svm-scale is best left out, since it rounds every value to six digits."""
    _, form = _features_used(preparation)
    return bool(form.origin.any() or (form.slopes != 1).any())


def write_libsvm(
    model: Model, dataset: Dataset, path: Path, progress: Progress = SILENT
) -> ExportResult:
    """`dataset` is the one that the model was trained on."""
    check_libsvm_holds(model)
    progress.report(0, "Writing the LIBSVM model")
    x, model = _unscaled_rows(model, dataset), with_ordinary_columns(model)
    paths, labels, notes = libsvm_paths(path), _label_numbers(model), _notes(model, dataset)
    contents = [
        _model_lines(model, dataset, labels, progress.part(0, 0.4)),
        _range_lines(model.preparation),
        _row_lines(model, x, dataset, labels, progress.part(0.4, 1)),
        iter([_key(model, labels, paths, notes)]),
    ]
    with ExitStack() as drafts:  # No file replaces an older one until all four are whole.
        for target, lines in zip(paths, contents, strict=True):
            file = drafts.enter_context(atomic_write(target))
            file.writelines(f"{line}\n".encode() for line in lines)
    return ExportResult(paths, tuple(notes))


def _has_whole_labels(model: Model) -> bool:
    classes = model.classes
    return classes.dtype.kind in "iuf" and bool(((classes % 1 == 0) & (abs(classes) < 2**31)).all())


def _label_numbers(model: Model) -> Ints:
    if _has_whole_labels(model):
        return model.classes.astype(np.intp)
    return np.arange(1, len(model.classes) + 1)


def _model_lines(model: Model, dataset: Dataset, labels: Ints, progress: Progress) -> Iterator[str]:
    expansions, (features, _) = model.expansions, _features_used(model.preparation)
    yield f"svm_type {_SVM_TYPES[model.task.name]}"
    yield f"kernel_type {_KERNEL_TYPES[expansions.kernel.name]}"
    for name in KERNELS[expansions.kernel.name].parameters:
        yield f"{name} {format_value(getattr(expansions.kernel, name))}"
    yield f"nr_class {len(labels) or 2}"  # LIBSVM says 2 of a model without classes.
    yield f"total_sv {len(model.support)}"
    if len(labels):
        codes = dataset.target[model.support]
        yield from _class_header(model, codes, labels)
        vectors = _class_vectors(model, codes)
    else:
        origin, unit = output_scale(model)  # Folded in, so that LIBSVM gives the user's unit.
        yield f"rho {_spaced(-origin - unit * expansions.intercepts)}"
        vectors = enumerate(unit * model.dual_coef[:, None])
    yield "SV"
    support_vectors = tidied(expansions.vectors)
    for done, (vector, coef) in enumerate(vectors):
        progress.report(done / len(model.support))
        yield f"{_spaced(coef)} {_pairs(support_vectors, vector, features)}"


def _class_header(model: Model, codes: Ints, labels: Ints) -> Iterator[str]:
    """Classes are listed last to first: LIBSVM's decision values then have the sign of ours."""
    sides = model.strategy.sides
    order = sorted(range(len(sides)), key=lambda machine: sides[machine], reverse=True)
    yield f"rho {_spaced(-np.atleast_1d(model.intercept)[order])}"
    yield f"label {_spaced(labels[::-1])}"
    if (calibration := calibration_from_threshold(model)) is not None:
        yield f"probA {_spaced(-calibration.slopes[order])}"
        yield f"probB {_spaced(-calibration.offsets[order])}"
    yield f"nr_sv {_spaced(np.bincount(codes, minlength=len(labels))[::-1])}"


def _class_vectors(model: Model, codes: Ints) -> Iterator[tuple[int, Floats]]:
    """The place of each support vector, class by class, and its αy against each other class."""
    expansions, against = model.expansions, np.zeros((len(codes), len(model.classes)))
    for machine, at, (positive, negative) in zip(
        expansions.machines, expansions.places, model.strategy.sides, strict=True
    ):
        against[at, np.where(codes[at] == positive, negative or 0, positive)] = machine.coef
    for vector in np.argsort(-codes, kind="stable").tolist():
        yield vector, np.delete(against[vector], codes[vector])[::-1]


def _range_lines(preparation: Preparation) -> Iterator[str]:
    """svm-scale maps two values to −1 and 1 and clips nothing, so it can do any affine form.

    It drops a feature whose two values are the same.
    """
    yield "x"
    yield "-1 1"
    features, form = _features_used(preparation)
    ends = np.zeros((len(preparation.schema.numeric) + sum(map(len, preparation.categories)), 2))
    ends[features] = form.invert(np.array([[-1.0], [1.0]])).T
    for index, pair in enumerate(ends, 1):
        yield f"{index} {_spaced(pair)}"


def _unscaled_rows(model: Model, dataset: Dataset) -> sparse.csr_array:
    """The training rows, filled and encoded but in the user's units, as svm-scale takes them."""
    filled = model.preparation.filled(dataset.features.take(model.training_rows))
    x = tidied(OneHotEncoding(model.preparation.categories).transform(filled).numbers)
    # The encoding puts sparse columns last, and here the 0/1 columns are.
    ends = np.cumsum([len(filled.schema.numeric), sum(map(len, model.preparation.categories))])
    numeric, one_hot, last = np.split(np.arange(x.shape[1]), ends)
    return tidied(x[:, np.concatenate([numeric, last, one_hot])])


def _row_lines(
    model: Model, x: sparse.csr_array, dataset: Dataset, labels: Ints, progress: Progress
) -> Iterator[str]:
    """Where svm-scale is not needed, they hold only the features that the model uses."""
    rows, features = model.training_rows, np.arange(x.shape[1])
    if not _needs_scaling(model.preparation):
        features, _ = _features_used(model.preparation)
        x = tidied(x[:, features])
    target = labels[dataset.target[rows]] if len(labels) else dataset.target[rows]
    for row, value in enumerate(target.tolist()):
        progress.report(row / len(target))
        yield f"{format_value(value)} {_pairs(x, row, features)}"


def _spaced(values: np.ndarray) -> str:
    return " ".join(format_value(value + 0) for value in values.tolist())


def _pairs(x: sparse.csr_array, row: int, features: Ints) -> str:
    own = slice(x.indptr[row], x.indptr[row + 1])
    pairs = zip(features[x.indices[own]].tolist(), x.data[own].tolist(), strict=True)
    return " ".join(f"{place + 1}:{value!r}" for place, value in pairs)


def _notes(model: Model, dataset: Dataset) -> list[str]:
    notes = convergence_notes(model)
    if text := model.preparation.schema.text:
        notes.append(
            f"LIBSVM cannot hold the encoding of {quoted_names(text)}: "
            "give it the 0/1 columns that the key lists."
        )
    if dataset.features.missing_counts().any():
        notes.append(
            "LIBSVM cannot hold the filling of missing cells, and reads one as 0: "
            "fill them first with the values in the key."
        )
    if not _has_whole_labels(model):
        notes.append("LIBSVM cannot hold class names: the key gives the number of each class.")
    if len(model.classes) > 2:
        notes.append(
            "Where votes tie, LIBSVM takes the tied class that sorts last; "
            "SVM Desktop takes the one with the largest summed decision value."
        )
    if model.rule.threshold:
        notes.append("The threshold is part of rho, so LIBSVM predicts by it too.")
    if model.rule.limits is not None:
        notes.append("LIBSVM cannot hold the confidence: it gives no candidates and no interval.")
    if model.calibration is not None:
        notes.append(
            "With -b 1, svm-predict names the likeliest class, "
            "which near a boundary need not be the predicted one."
        )
    return notes


def _key(model: Model, labels: Ints, paths: tuple[Path, ...], notes: list[str]) -> str:
    preparation = model.preparation
    schema, typical = preparation.schema, preparation.typical_row()
    words = [
        (name, word, word in commonest.words)
        for name, seen, commonest in zip(
            schema.text, preparation.categories, typical.texts, strict=True
        )
        for word in seen
    ]
    return render(
        "libsvm_key.txt.jinja",
        [quoted],
        files=[shlex.quote(path.name) for path in paths],
        notes=notes,
        task=model.task.name,
        scales=_needs_scaling(preparation),
        used=set((_features_used(preparation)[0] + 1).tolist()),
        classes=zip(labels.tolist(), model.classes, strict=True),
        numeric=list(zip(schema.numeric, typical.numbers[0].tolist(), strict=True)),
        words=words,
    ).rstrip()


def quoted(value: object) -> str:
    return json.dumps(format_value(value), ensure_ascii=False)
