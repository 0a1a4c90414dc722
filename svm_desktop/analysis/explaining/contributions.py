"""Shapley values of one row's features, measured from the typical row.

The typical row is turned into this row one feature at a time. A feature's contribution is the
change in the response at its turn, averaged over the orders. Each order's changes add up to the
whole difference, so a sample of orders does too.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import dropwhile
from typing import Literal

import numpy as np
from scipy.special import comb

from svm_desktop.analysis.evaluation.bands import RUNS, Band, axis_of, band_name, narrow_bands
from svm_desktop.analysis.explaining.response import Response, check_dense
from svm_desktop.analysis.model import Model
from svm_desktop.analysis.picture.outputs import target_scale
from svm_desktop.analysis.preparation.axis import AxisStep, Cropping
from svm_desktop.analysis.preparation.pipeline import Preparation
from svm_desktop.analysis.preparation.reduction import Reduction
from svm_desktop.contracts.arrays import Bools, Floats, Ints
from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.progress import SILENT, Progress
from svm_desktop.data.features import Features, TextColumn

MOST_ENUMERATED = 12
MOST_ESTIMATED = 25_000
_MOST_BANDS = 60
_MOST_PAIRS, _FEWEST_PAIRS = 128, 3
_MOST_WORK = 2e9

Method = Literal["additive", "enumerated", "sampled"]


@dataclass(frozen=True, eq=False)
class Contributions:
    """`values` has an entry for each of `bands`, and adds up to `own` − `typical`.

    A band is one of the user's columns or, in a spectrum, a run of neighbours. `row` has its gaps
    filled. Where the `method` is "sampled", so many `orders` gave the standard `errors`.
    """

    response: Response
    row: Features
    bands: tuple[Band, ...]
    values: Floats
    typical: float
    own: float
    method: Method
    errors: Floats | None = None
    orders: int = 0

    @property
    def along_axis(self) -> bool:
        """Whether the spectrum's axis has a place for all that contributes."""
        spectrum = axis_of(self.row.schema)
        moving = {band[0] for band, value in zip(self.bands, self.values, strict=True) if value}
        return spectrum is not None and len(moving) > RUNS and moving <= set(spectrum.names)

    @property
    def names(self) -> list[str]:
        return [band_name(band) for band in self.bands]


def contributions_to(
    response: Response, row: Features, progress: Progress = SILENT
) -> Contributions:
    """A column that the model does not need, or in which the row is typical, gets exactly 0."""
    check_dense(row)
    model, preparation = response.model, response.model.preparation
    row, typical = preparation.filled(row), preparation.typical_row()
    bands = _bands(preparation)
    blend = _Blend(response, typical, row, bands)
    count, errors, orders = len(blend.players), None, 0
    start, end = blend.responses(2, lambda n: np.tile(n[:, None] > 0, count), progress.quiet())
    method: Method
    if is_additive(model):
        method, shares = "additive", _one_at_a_time(blend, start, progress)
    elif count <= MOST_ENUMERATED:
        method, shares = "enumerated", _enumerated(blend, progress)
    else:
        pairs = _sampled(blend, progress)
        method, shares, orders = "sampled", pairs.mean(axis=0), 2 * len(pairs)
        errors = np.zeros(len(bands))
        errors[blend.players] = pairs.std(axis=0, ddof=1) / np.sqrt(len(pairs))
    values = np.zeros(len(bands))
    values[blend.players] = shares
    return Contributions(response, row, bands, values, start, end, method, errors, orders)


def is_additive(model: Model) -> bool:
    """Whether f is a sum of one term for each of the user's columns, so that order is nothing."""
    preparation = model.preparation
    mixing = dropwhile(
        lambda each: (
            each[0].affine(each[1]) is not None
            or isinstance(each[0], Cropping)
            or (isinstance(each[0], AxisStep) and not each[0].mixes_columns)
        ),
        zip(preparation.steps, preparation.schemas, strict=False),
    )
    return model.settings.kernel == "linear" and all(step.is_linear for step, _ in mixing)


def _bands(preparation: Preparation) -> tuple[Band, ...]:
    """A spectrum is taken in bands, unless selection has left only a few of its columns."""
    schema, spectrum = preparation.schema, axis_of(preparation.schema)
    if spectrum is None:
        return tuple((name,) for name in schema.columns)
    needed, on_axis = set(preparation.needed), set(spectrum.names)
    kept = spectrum.among([name if name in needed else "" for name in schema.numeric])
    runs = narrow_bands(kept, _MOST_BANDS) if len(kept) > 2 * RUNS else [(n,) for n in kept.names]
    return (*runs, *((name,) for name in schema.columns if name not in on_axis))


class _Blend:
    """Rows that take some bands from the row to explain, and the rest from the typical one.

    The `players` are the bands that can make a difference.
    """

    def __init__(
        self, response: Response, typical: Features, row: Features, bands: tuple[Band, ...]
    ) -> None:
        self.response, self.typical, self.row = response, typical, row
        schema = row.schema
        self._texts = [_both_words(*each) for each in zip(typical.texts, row.texts, strict=True)]
        differs = [*(row.numbers != typical.numbers)[0], *(np.ptp(t.codes) for t in self._texts)]
        columns = (*schema.numeric, *schema.text)
        moving = {name for name, moves in zip(columns, differs, strict=True) if moves}
        moving.intersection_update(response.model.preparation.needed)
        self.players = [at for at, band in enumerate(bands) if not moving.isdisjoint(band)]
        player = {name: place for place, at in enumerate(self.players) for name in bands[at]}
        self.player_of = np.array([player.get(name, -1) for name in columns])

    def responses(self, count: int, taken: Callable[[Ints], Bools], progress: Progress) -> Floats:
        """`taken` gives (rows, players) for some of the numbers below `count`."""
        return self.response.of_many(count, lambda numbers: self._rows(taken(numbers)), progress)

    def _rows(self, taken: Bools) -> Features:
        own = np.pad(taken, ((0, 0), (0, 1)), constant_values=True)[:, self.player_of]
        width = self.row.numbers.shape[1]
        numbers = np.where(own[:, :width], self.row.numbers, self.typical.numbers)
        texts = (
            TextColumn(text.words, text.codes[own[:, width + at].astype(np.intp)])
            for at, text in enumerate(self._texts)
        )
        return Features(self.row.schema, numbers, tuple(texts))


def _both_words(typical: TextColumn, own: TextColumn) -> TextColumn:
    """The two cells as one column."""
    words = tuple(sorted({*typical.words_in_use(), *own.words_in_use()}))
    return TextColumn(words, np.concatenate([typical.places_among(words), own.places_among(words)]))


def _one_at_a_time(blend: _Blend, start: float, progress: Progress) -> Floats:
    """Where the weights apply to the numbers directly, a wide table needs no rows made at all."""
    count, width = len(blend.players), blend.row.numbers.shape[1]
    shares, left = np.zeros(count), np.arange(count)
    if (slopes := _slopes(blend.response)) is not None:
        players, terms = (
            blend.player_of[:width],
            slopes * (blend.row.numbers - blend.typical.numbers)[0],
        )
        np.add.at(shares, players[players >= 0], terms[players >= 0])
        left = np.setdiff1d(left, players)
    alone = blend.responses(len(left), lambda n: left[n, None] == np.arange(count), progress)
    shares[left] = alone - start
    return shares


def _slopes(response: Response) -> Floats | None:
    """Of a linear model, per unit of each numeric column, if the steps only scale and reduce."""
    model, preparation = response.model, response.model.preparation
    slopes = np.ones(len(preparation.schema.numeric))
    for step, schema in zip(preparation.steps, preparation.schemas, strict=False):
        if (form := step.affine(schema)) is not None:
            slopes = slopes * form.slopes[: len(slopes)]
        elif not isinstance(step, Reduction):
            return None
    weights = preparation.column_weights(model.expansions.weights(response.machine))
    slopes *= [weights[name] for name in preparation.schema.numeric]
    return slopes * target_scale(model) if model.task.is_numeric else slopes


def _enumerated(blend: _Blend, progress: Progress) -> Floats:
    """A set of s others, out of n players, comes first in 1 / (n C(n − 1, s)) of the orders."""
    count = len(blend.players)
    bits, subsets = 1 << np.arange(count), np.arange(2**count)
    members = subsets[:, None] & bits > 0
    values = blend.responses(len(subsets), members.__getitem__, progress)
    shares = np.empty(count)
    for at, bit in enumerate(bits):
        others = subsets[~members[:, at]]
        chances = 1 / (count * comb(count - 1, members[others].sum(axis=1)))
        shares[at] = chances @ (values[others | bit] - values[others])
    return shares


def _sampled(blend: _Blend, progress: Progress) -> Floats:
    """(pairs, players). An order and its reverse together are exact for interactions of two."""
    count, response = len(blend.players), blend.response
    if count > MOST_ESTIMATED:
        raise InputError(
            f"Contributions are estimated for up to {MOST_ESTIMATED:,} features, and this row has "
            f"{count:,}; add a “select” step or use the linear kernel."
        )
    pairs = int(np.clip(response.rows_within(_MOST_WORK / 2 / count), _FEWEST_PAIRS, _MOST_PAIRS))
    random = np.random.default_rng(response.model.settings.seed)
    turns = random.permuted(np.tile(np.arange(count), (pairs, 1)), axis=1)
    turns = np.concatenate([turns, count - 1 - turns])
    stages = count + 1
    values = blend.responses(
        len(turns) * stages, lambda n: turns[n // stages] < (n % stages)[:, None], progress
    )
    changes = np.take_along_axis(np.diff(values.reshape(-1, stages)), turns, axis=1)
    return (changes[:pairs] + changes[pairs:]) / 2
