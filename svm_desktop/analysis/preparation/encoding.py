"""The step that turns text columns into numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from svm_desktop.analysis.preparation.steps import Affine, FittedStep, Training, check_columns
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_CELLS, MAX_ENCODED_WIDTH
from svm_desktop.data.features import Features, Schema
from svm_desktop.data.matrices import is_very_sparse


@dataclass(frozen=True, eq=False)
class OneHotEncoding(FittedStep):
    """After the numeric columns, one 0/1 column for each word that training saw.

    A word that training never saw sets none of them. Any sparse columns come last. With those, or
    with very many categories, the rows that come out are sparse.
    """

    name: ClassVar[str] = "one_hot"
    is_linear: ClassVar[bool] = True

    categories: tuple[tuple[str, ...], ...]

    def transform(self, x: Features) -> Features:
        if not self.categories and x.sparse is None:
            return x
        schema, start = self.output_schema(x.schema), x.numbers.shape[1]
        if self.gives_sparse(x.schema):
            return Features(schema, self._sparse_rows(x), ())
        if len(x) * len(schema.columns) > MAX_CELLS:
            raise InputError(
                f"{len(x):,} rows of {len(schema.columns):,} encoded columns are past the limit "
                f"of {MAX_CELLS:,} values; leave out rows or a column with many categories."
            )
        matrix = np.zeros((len(x), len(schema.columns)))
        matrix[:, :start] = x.numbers
        for words, text in zip(self.categories, x.texts, strict=True):
            places = text.places_among(words)
            rows = np.flatnonzero(places >= 0)
            matrix[rows, start + places[rows]] = 1.0
            start += len(words)
        return Features(schema, matrix, ())

    def gives_sparse(self, schema: Schema) -> bool:
        """The columns alone decide, so that new rows come out as the training rows did."""
        width = len(schema.numeric) + sum(map(len, self.categories))
        return bool(schema.sparse) or is_very_sparse((1, width), len(schema.columns))

    def _sparse_rows(self, x: Features) -> sparse.csr_array:
        parts = [sparse.csr_array(x.numbers)]
        for words, text in zip(self.categories, x.texts, strict=True):
            places = text.places_among(words)
            ones = np.ones((known := places >= 0).sum()), (np.flatnonzero(known), places[known])
            parts.append(sparse.csr_array(ones, shape=(len(x), len(words))))
        parts = [part for part in (*parts, x.sparse) if part is not None and part.shape[1]]
        return parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")

    def output_schema(self, schema: Schema) -> Schema:
        check_columns(len(self.categories) == len(schema.text))
        columns = list(zip(self.categories, schema.text, strict=True))
        width = len(schema.numeric) + sum(map(len, self.categories)) + len(schema.sparse)
        if width > MAX_ENCODED_WIDTH:
            count, name = max(((len(words), name) for words, name in columns), default=(0, ""))
            cause = f"; “{name}” alone has {count:,} categories" if count else ""
            raise InputError(
                f"The features make {width:,} columns once encoded, past the limit of "
                f"{MAX_ENCODED_WIDTH:,}{cause}."
            )
        if not columns and not schema.sparse:
            return schema
        one_hot = [_column_name(name, word) for words, name in columns for word in words]
        return Schema((*schema.numeric, *one_hot, *schema.sparse), (), schema.named)

    def learned_from(self, x: Features) -> bool:
        return bool(self.categories)

    def affine(self, schema: Schema) -> Affine:
        return Affine.identity(len(schema.numeric))

    def sources(self, names: set[str], schema: Schema) -> set[str]:
        return names.intersection(schema.numeric + schema.sparse) | {
            name
            for words, name in zip(self.categories, schema.text, strict=True)
            if any(_column_name(name, word) in names for word in words)
        }


def _column_name(name: str, word: str) -> str:
    return f"{name} = {word}"


def fit_one_hot_encoding(x: Features, training: Training) -> OneHotEncoding:
    return OneHotEncoding(tuple(text.words_in_use() for text in x.texts))
