"""A model's preparation: its fitted steps in order, and what training saw in each column."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np
from scipy.sparse import csr_array

from svm_desktop.analysis.preparation.reduction import Reduction, Selection
from svm_desktop.analysis.preparation.steps import Affine, Doubt, FittedStep
from svm_desktop.analysis.preparation.words import Words
from svm_desktop.contracts.arrays import Bools, Floats, Matrix
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features, Schema, TextColumn

_SLOW_VALUES_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Preparation:
    """`schema` names the user's columns, and the first of the `steps` fills their gaps.

    `low` and `high` are each numeric column's range in training, or NaN if it was empty.
    `categories` are the words that each text column held, but none for free text. `notes` say, a
    sentence each, where a step could not do just what was asked.
    """

    schema: Schema
    low: Floats
    high: Floats
    categories: tuple[tuple[str, ...], ...]
    steps: tuple[FittedStep, ...]
    notes: tuple[str, ...] = ()

    def transform(self, x: Features, progress: Progress = SILENT) -> Matrix:
        """(rows, `feature_names`): the encoded rows, as the machines see them."""
        for step in self.steps:
            x = apply_step(step, x, progress)
        return x.numbers

    def transform_with_doubts(
        self, x: Features, progress: Progress = SILENT
    ) -> tuple[Matrix, list[Doubt]]:
        """The same, and the rows that some step could not treat as it should."""
        doubts = []
        for step in self.steps:
            if len(x) and (doubt := step.doubt(x)) is not None and len(doubt.rows):
                doubts.append(doubt)
            x = apply_step(step, x, progress)
        return x.numbers, doubts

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

    @cached_property
    def free_text(self) -> dict[str, Words]:
        """The text columns that are read word by word, each with its step."""
        return {step.column: step for step in self.steps if isinstance(step, Words)}

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.schemas[-1].columns

    @cached_property
    def affine(self) -> Affine | None:
        """What all the steps together do to the user's numeric columns, if they only shift and
        scale each one."""
        forms = [
            step.affine(schema) for step, schema in zip(self.steps, self.schemas, strict=False)
        ]
        known = [form for form in forms if form is not None]
        return reduce(Affine.then, known) if len(known) == len(forms) else None

    @property
    def is_linear(self) -> bool:
        """Whether a plane through the user's numeric columns is a plane among the encoded rows."""
        return all(step.is_linear for step in self.steps)

    @cached_property
    def selected(self) -> tuple[str, ...]:
        """The user's columns that no step drops, in the table's order, each sparse one by name."""
        return self._traced_back(lambda step, names, schema: step.sources(names, schema))

    @property
    def ranked(self) -> tuple[str, ...]:
        """The columns that the last `select` kept, the best first; none without that step."""
        for step, schema in reversed(list(zip(self.steps, self.schemas, strict=False))):
            if isinstance(step, Selection):
                return tuple(schema.columns[at] for at in step.ranked.tolist())
        return ()

    @cached_property
    def needed(self) -> tuple[str, ...]:
        """The user's columns that can change a prediction. A step such as `snv` mixes columns, so
        there may be more than are `selected`."""
        names = self._traced_back(lambda step, names, schema: step.inputs(names, schema))
        return self.schema.packed(names)

    def _traced_back(
        self, back: Callable[[FittedStep, set[str], Schema], set[str]]
    ) -> tuple[str, ...]:
        names = set(self.feature_names)
        for step, schema in reversed(list(zip(self.steps, self.schemas, strict=False))):
            names = back(step, names, schema)
        return tuple(name for name in self.schema.unpacked if name in names)

    def column_weights(self, weights: Floats) -> dict[str, float]:
        """Weights on the encoded rows, as weights on the scaled columns before `pca` and
        `select`. A column that is not selected weighs 0."""
        at = len(self.steps)
        while isinstance(step := self.steps[at - 1], Reduction):
            at -= 1
            weights = step.input_weights(weights, len(self.schemas[at].columns))
        return dict(zip(self.schemas[at].columns, weights.tolist(), strict=True))

    def filled(self, x: Features) -> Features:
        return self.steps[0].transform(x)

    def typical_row(self) -> Features:
        """What an empty row is filled with: medians, and as each text column's only word, the
        commonest."""
        blank = (TextColumn((), np.array([-1], dtype=np.intp)),) * len(self.categories)
        width = len(self.schema.sparse)
        sparse = csr_array(np.full((1, width), np.nan)) if width else None
        row = Features(self.schema, np.full((1, len(self.low)), np.nan), blank, sparse)
        return self.filled(row)

    def unseen(self, x: Features) -> Bools:
        """(rows, text columns): cells whose word training never saw."""
        flags = np.zeros((len(x), len(self.categories)), dtype=bool)
        for column, (words, text) in enumerate(zip(self.categories, x.texts, strict=True)):
            if self.schema.text[column] not in self.free_text:
                flags[:, column] = (text.places_among(words) < 0) & (text.codes >= 0)
        return flags


def apply_step(step: FittedStep, x: Features, progress: Progress) -> Features:
    progress.check()
    if not step.is_slow or not len(x):
        return step.transform(x)
    size, parts = max(1, _SLOW_VALUES_AT_ONCE // x.numbers.shape[1]), []
    for start in range(0, len(x), size):
        progress.report(start / len(x), f"Preparing the rows: {step.name}")
        parts.append(step.transform(x.take(np.arange(start, min(start + size, len(x))))))
    return replace(x, numbers=np.concatenate([part.numbers for part in parts]))
