"""A model's preparation: its fitted steps in order, and what training saw in each column."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np

from svm_desktop.analysis.preparation.encoding import fit_one_hot_encoding
from svm_desktop.analysis.preparation.filling import fit_filling
from svm_desktop.analysis.preparation.scaling import SCALINGS
from svm_desktop.analysis.preparation.steps import Affine, FittedStep, PreparationStep
from svm_desktop.contracts.arrays import Bools, Floats
from svm_desktop.contracts.parameters import Settings
from svm_desktop.data.features import Features, Schema, TextColumn


def steps_for(settings: Settings) -> list[PreparationStep]:
    # Encoding follows scaling: a standardised rare word would outweigh every measurement.
    return [fit_filling, *SCALINGS[settings.scaling], fit_one_hot_encoding]


@dataclass(frozen=True, eq=False)
class Preparation:
    """`schema` names the user's columns, and the first of the `steps` fills their gaps.

    `low` and `high` are each numeric column's range in training, or NaN if it was empty.
    `categories` are the words that each text column held.
    """

    schema: Schema
    low: Floats
    high: Floats
    categories: tuple[tuple[str, ...], ...]
    steps: tuple[FittedStep, ...]

    def transform(self, x: Features) -> Floats:
        """(rows, `feature_names`): the encoded rows, as the machines see them."""
        for step in self.steps:
            x = step.transform(x)
        return x.numbers

    def learned_from(self, x: Features) -> bool:
        """Whether any step would encode some of its training rows, `x`, otherwise without the
        rest. If none would, one encoded matrix can serve every fold."""
        for step in self.steps:
            if step.learned_from(x):
                return True
            x = step.transform(x)
        return False

    @cached_property
    def schemas(self) -> list[Schema]:
        """The columns that go into each step, and those that come out of the last."""
        return list(
            accumulate(self.steps, lambda s, step: step.output_schema(s), initial=self.schema)
        )

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.schemas[-1].columns

    @cached_property
    def affine(self) -> Affine | None:
        """What all the steps together do to the user's numeric columns, if that is affine."""
        forms = [
            step.affine(schema) for step, schema in zip(self.steps, self.schemas, strict=False)
        ]
        known = [form for form in forms if form is not None]
        return reduce(Affine.then, known) if len(known) == len(forms) else None

    def filled(self, x: Features) -> Features:
        return self.steps[0].transform(x)

    def typical_row(self) -> Features:
        """What an empty row is filled with: medians, and as each text column's only word, the
        commonest."""
        blank = (TextColumn((), np.array([-1], dtype=np.intp)),) * len(self.categories)
        row = Features(self.schema, np.full((1, len(self.low)), np.nan), blank)
        return self.filled(row)

    def unseen(self, x: Features) -> Bools:
        """(rows, text columns): cells whose word training never saw."""
        flags = np.zeros((len(x), len(self.categories)), dtype=bool)
        for column, (words, text) in enumerate(zip(self.categories, x.texts, strict=True)):
            flags[:, column] = (text.places_among(words) < 0) & (text.codes >= 0)
        return flags


def prepare(x: Features, target: np.ndarray, settings: Settings) -> tuple[Preparation, Floats]:
    """The steps of these settings, fitted to training rows, and those rows encoded."""
    schema, categories = x.schema, tuple(text.words_in_use() for text in x.texts)
    low, high, steps = np.fmin.reduce(x.numbers), np.fmax.reduce(x.numbers), []
    for fit in steps_for(settings):
        steps.append(fit(x, target))
        steps[-1].output_schema(x.schema)  # Too many columns are refused before they are made.
        x = steps[-1].transform(x)
    return Preparation(schema, low, high, categories, tuple(steps)), x.numbers
