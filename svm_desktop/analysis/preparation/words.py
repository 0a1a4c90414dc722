"""The step that turns free text into numbers: TF-IDF, as scikit-learn's TfidfVectorizer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np
from scipy import sparse

from svm_desktop.analysis.preparation.steps import (
    Affine,
    Doubt,
    FittedStep,
    Training,
    check_columns,
)
from svm_desktop.contracts.arrays import Floats
from svm_desktop.contracts.errors import StepError
from svm_desktop.contracts.limits import MAX_WORDS
from svm_desktop.contracts.steps import Step
from svm_desktop.contracts.wording import quoted_names
from svm_desktop.data.features import Features, Schema, TextColumn
from svm_desktop.data.matrices import squared_lengths
from svm_desktop.data.sparse_columns import SPARSE_COLUMN, SparseColumns

_WORD = re.compile(r"\b\w\w+\b")


@dataclass(frozen=True, eq=False)
class Words(FittedStep):
    """The text `column` becomes a sparse column for each word of the `vocabulary`: the word's
    count times its `idf`, in rows of length 1."""

    name: ClassVar[str] = "words"
    is_linear: ClassVar[bool] = True

    column: str
    vocabulary: tuple[str, ...]
    idf: Floats

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.column}: {word}" for word in self.vocabulary)

    def values(self, x: Features) -> sparse.csr_array:
        """(rows, `vocabulary`)."""
        text = x.texts[x.schema.text.index(self.column)]
        weighted = _counts(text).named(self.vocabulary)
        values = weighted.data * self.idf[weighted.indices]
        weighted = sparse.csr_array((values, weighted.indices, weighted.indptr), weighted.shape)
        weighted.data /= np.sqrt(squared_lengths(weighted)).repeat(np.diff(weighted.indptr))
        return weighted

    def transform(self, x: Features) -> Features:
        at, own = x.schema.text.index(self.column), self.values(x)
        joined = own if x.sparse is None else sparse.hstack([x.sparse, own], format="csr")
        texts = x.texts[:at] + x.texts[at + 1 :]
        return Features(self.output_schema(x.schema), x.numbers, texts, joined)

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(self.column in schema.text and len(self.vocabulary) == len(self.idf) > 0)
        check_columns(bool((self.idf > 0).all()))
        text = tuple(name for name in schema.text if name != self.column)
        columns = (*schema.numeric, *text, SPARSE_COLUMN)
        return Schema(columns, text, schema.named, schema.sparse + self.names)

    def learned_from(self, x: Features) -> bool:
        return True

    def affine(self, schema: Schema) -> Affine:
        return Affine.identity(len(schema.numeric))

    def sources(self, names: set[str], schema: Schema) -> set[str]:
        others = names.difference(self.names)
        return others | {self.column} if len(others) < len(names) else others

    def doubt(self, x: Features) -> Doubt:
        has_text = x.texts[x.schema.text.index(self.column)].codes >= 0
        rows = np.flatnonzero(has_text & (np.diff(self.values(x).indptr) == 0))
        return Doubt(f"“{self.column}” has no word that training saw", rows)


def fit_words(step: Step, x: Features, training: Training) -> Words:
    from sklearn.feature_extraction.text import TfidfTransformer  # Slow to load.

    column = step["column"]
    if column not in x.schema.text:
        raise StepError(_no_such_text(column, training.given.schema), step.text)
    counts = _counts(x.texts[x.schema.text.index(column)])
    holding = np.bincount(counts.matrix.indices, minlength=len(counts.names))
    kept = np.flatnonzero(holding)
    if not len(kept):
        raise StepError(
            f"The step “words” finds no word of two or more letters in “{column}”; remove it.",
            step.text,
        )
    if len(kept) > MAX_WORDS:
        training.notes.append(
            f"“{column}” has {len(kept):,} different words, so the step “words” keeps the "
            f"{MAX_WORDS:,} that most rows hold."
        )
        kept = np.sort(np.argsort(-holding, kind="stable")[:MAX_WORDS])
    idf = TfidfTransformer().fit(counts.matrix[:, kept]).idf_
    return Words(column, tuple(counts.names[at] for at in kept.tolist()), idf)


def _no_such_text(column: str, schema: Schema) -> str:
    if column in schema.text:
        return f"The step “words” is listed twice for “{column}”; keep one."
    fault = "holds numbers" if column in schema.columns else "is not among the features"
    choices = f"; the text features are {quoted_names(schema.text)}" if schema.text else ""
    return f"The step “words” needs a column of text, but “{column}” {fault}{choices}."


def _counts(text: TextColumn) -> SparseColumns:
    """How often each row holds each word. There may be columns that none of these rows fills."""
    counts = _counts_in(text.words)
    return SparseColumns(counts.names, counts.matrix[text.codes])


@lru_cache(maxsize=4)
def _counts_in(texts: tuple[str, ...]) -> SparseColumns:
    """With a last, empty row for a missing text.

    A text's counts depend on no other text, so every fold of a table can share them.
    """
    from sklearn.feature_extraction.text import CountVectorizer  # Slow to load.

    if not any(_WORD.search(text.lower()) for text in texts):
        return SparseColumns((), sparse.csr_array((len(texts) + 1, 0)))
    counter = CountVectorizer(token_pattern=_WORD.pattern, dtype=np.float64)
    matrix = sparse.csr_array(counter.fit_transform([*texts, ""]))
    matrix.sort_indices()
    return SparseColumns(tuple(counter.get_feature_names_out().tolist()), matrix)


def words_in(text: str) -> Iterator[tuple[str, int, int]]:
    """Each word as the vocabulary spells it, with its start and end in the text."""
    return ((found[0].lower(), *found.span()) for found in _WORD.finditer(text))
