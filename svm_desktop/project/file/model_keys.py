"""The saved keys of settings and of a trained model."""

from __future__ import annotations

import numpy as np

from svm_desktop.analysis.decision_rule import HeldOutOutputs
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.preparation.axis import Cropping
from svm_desktop.analysis.preparation.encoding import OneHotEncoding
from svm_desktop.analysis.preparation.filling import Filling
from svm_desktop.analysis.preparation.filters import BaselineRemoval, SavitzkyGolay
from svm_desktop.analysis.preparation.normalising import (
    Logarithm,
    Normalisation,
    ScatterCorrection,
    StandardNormalVariate,
)
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.preparation.reduction import PrincipalComponents, Selection
from svm_desktop.analysis.preparation.scaling import Scaling
from svm_desktop.analysis.preparation.sparse_steps import SparseScaling, Unpacking
from svm_desktop.analysis.preparation.words import Words
from svm_desktop.analysis.tasks.classification import Classification
from svm_desktop.analysis.tasks.novelty import Novelty
from svm_desktop.analysis.tasks.regression import Regression
from svm_desktop.contracts.limits import MAX_CLASSES
from svm_desktop.contracts.parameters import KERNELS, Settings
from svm_desktop.contracts.steps import DIVISORS, MAX_STEPS, parse_step
from svm_desktop.data.features import Schema
from svm_desktop.project.file.codecs import (
    COUNT,
    FINITE,
    FLAG,
    FLAGS,
    INTEGERS,
    LABEL,
    NUMBER,
    TEXT,
    TEXTS,
    WHOLE,
    Codec,
    converted,
    floats,
    mapping,
    of_field,
    one_of,
    optional,
    or_exactly,
    record,
    sequence,
    tagged,
)
from svm_desktop.project.file.matrix_codec import MATRIX
from svm_desktop.solver import Calibration, Kernel, KernelExpansions, Machine

_MOST_STEPS = 100

LABELS = sequence(LABEL, MAX_CLASSES)
STEP_TEXT = converted(TEXT, str, lambda text: parse_step(text).text)
_CATEGORIES = sequence(TEXTS)

SETTINGS = record(
    Settings,
    kernel=TEXT,
    C=NUMBER,
    gamma=or_exactly(NUMBER, "scale"),
    degree=WHOLE,
    coef0=NUMBER,
    scaling=TEXT,
    multiclass=TEXT,
    last_class=optional(LABEL),
    class_weight=optional(or_exactly(mapping(LABEL, NUMBER), "balanced")),
    seed=WHOLE,
    probability=FLAG,
    calibration=TEXT,
    steps=sequence(STEP_TEXT, MAX_STEPS),
    task=TEXT,
    epsilon=NUMBER,
    nu=NUMBER,
    normal_class=optional(LABEL),
    positive=optional(LABEL),
    min_sensitivity=optional(FINITE),
    min_specificity=optional(FINITE),
    confidence=optional(FINITE),
)

_STEP = tagged(
    "step",
    lambda step: step.name,
    fill=record(
        Filling,
        medians=floats(),
        empty=FLAGS,
        commonest=sequence(optional(TEXT)),
        sparse_medians=optional(floats()),
    ),
    unpack=record(Unpacking),
    scale_sparse=record(SparseScaling, factor=floats()),
    words=record(Words, column=TEXT, vocabulary=TEXTS, idf=floats()),
    scale=record(Scaling, centre=floats(), factor=floats()),
    one_hot=record(OneHotEncoding, categories=_CATEGORIES),
    crop=record(Cropping, kept=INTEGERS),
    snv=record(StandardNormalVariate, columns=INTEGERS),
    msc=record(ScatterCorrection, columns=INTEGERS, reference=floats()),
    savgol=record(
        SavitzkyGolay,
        columns=INTEGERS,
        breaks=INTEGERS,
        window=COUNT,
        order=COUNT,
        derivative=COUNT,
    ),
    baseline=record(BaselineRemoval, columns=INTEGERS, breaks=INTEGERS, smoothness=FINITE),
    normalise=record(
        Normalisation, columns=INTEGERS, by=one_of(DIVISORS), reference=optional(floats())
    ),
    log=record(Logarithm, columns=INTEGERS, offset=FINITE, least=floats()),
    pca=record(PrincipalComponents, mean=floats(), axes=floats(2)),
    select=record(Selection, ranked=INTEGERS),
)

_PREPARATION = record(
    Preparation,
    schema=record(Schema, columns=TEXTS, text=TEXTS, named=FLAG, sparse=TEXTS),
    low=floats(finite=False),
    high=floats(finite=False),
    categories=_CATEGORIES,
    steps=sequence(_STEP, _MOST_STEPS),
    notes=TEXTS,
)

_MACHINE = record(
    Machine,
    support=INTEGERS,
    coef=floats(),
    bounded=FLAGS,
    intercept=FINITE,
    status=one_of(("converged", "stalled")),
    violation=NUMBER,
    steps=COUNT,
    dual=NUMBER,
    weight_norm=optional(NUMBER),
    gap=optional(NUMBER),
)

_EXPANSIONS = record(
    KernelExpansions,
    kernel=record(Kernel, name=one_of(KERNELS), gamma=FINITE, degree=COUNT, coef0=FINITE),
    machines=sequence(_MACHINE, MAX_CLASSES**2),
    support=INTEGERS,
    vectors=MATRIX,
)


def _classification(labels: tuple) -> Classification:
    has_text = any(isinstance(label, str) for label in labels)
    return Classification(np.array(labels, object if has_text else None))


def _model(**own: Codec) -> Codec:
    return record(
        Model,
        settings=SETTINGS,
        preprocessor=of_field("preparation", _PREPARATION),
        ensemble=of_field("expansions", _EXPANSIONS),
        training_rows=INTEGERS,
        calibration=optional(_CALIBRATION),
        **own,
    )


def _held_out(target: Codec) -> Codec:
    outputs = floats(2, finite=False)  # A class that a fold lacks scores −∞.
    return optional(record(HeldOutOutputs, target=target, outputs=outputs, converged=FLAG))


_CALIBRATION = record(
    Calibration, slopes=floats(), offsets=floats(), slope_errors=floats(finite=False), note=TEXT
)
_CLASSES = converted(LABELS, lambda task: task.classes, _classification)

MODEL = tagged(
    "task",
    lambda model: model.task.name,
    classification=_model(classes=of_field("task", _CLASSES), held_out=_held_out(INTEGERS)),
    regression=_model(
        target=of_field("task", record(Regression, mean=FINITE, deviation=FINITE)),
        held_out=_held_out(floats()),
    ),
    novelty=_model(target=of_field("task", record(Novelty, normal=optional(LABEL)))),
)
