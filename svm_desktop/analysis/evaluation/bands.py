"""Runs of neighbouring columns, which importance shuffles together."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from svm_desktop.contracts.arrays import Floats
from svm_desktop.data.features import Features, Schema
from svm_desktop.data.spectra import Spectrum, find_spectrum

Band = tuple[str, ...]

RUNS = 20
"""How many runs a table is taken in if its columns name no axis."""

_ROWS_FOR_SMOOTHNESS = 100
_BASELINE_PARTS = 4


def band_name(band: Band) -> str:
    return band[0] if len(band) == 1 else f"{band[0]} to {band[-1]}"


def axis_of(schema: Schema) -> Spectrum | None:
    """A long spectrum that is evenly spaced, as numbers that only name genes are not."""
    spectrum = find_spectrum(schema.numeric)
    if spectrum is None or len(spectrum) <= 2 * RUNS or spectrum.is_numbering:
        return None
    spacings = np.diff(spectrum.positions)
    even = np.abs(np.diff(spacings)) < spacings[1:] / 2
    return spectrum if even.mean() > 0.8 else None


def is_spectrum(features: Features) -> bool:
    """Whether there are many columns, and each measures nearly the same as its neighbours."""
    if len(features.schema.numeric) <= 2 * RUNS:
        return False
    return axis_of(features.schema) is not None or _is_smooth(features.numbers)


def runs_of(columns: tuple[str, ...]) -> list[Band]:
    return [columns[run[0] : run[-1] + 1] for run in np.array_split(range(len(columns)), RUNS)]


def narrow_bands(spectrum: Spectrum, most: int) -> list[Band]:
    """About so many, in the order of the axis, and none across a gap."""
    width, bands = math.ceil(len(spectrum) / most), []
    for stretch in spectrum.stretches:
        names = spectrum.names[stretch]
        runs = np.array_split(range(len(names)), math.ceil(len(names) / width))
        bands += [names[run[0] : run[-1] + 1] for run in runs]
    return bands


def levelled(donors: Features, rows: Features, spectrum: Spectrum) -> Features:
    """Each donor's spectrum, with the baseline and the height of its row's.

    A band from a spectrum that merely lies higher would make a step, which a derivative or a
    scatter correction turns into a false peak wherever the band is. Neither may have gaps.
    """
    line = np.linalg.qr(np.vander(spectrum.positions - spectrum.positions.mean(), 2)).Q
    own, other = rows.numbers[:, spectrum.columns], donors.numbers[:, spectrum.columns]
    baseline = own @ line @ line.T
    other -= other @ line @ line.T
    own_height, height = (
        np.hypot.reduce(x, axis=1, keepdims=True) for x in (own - baseline, other)
    )
    other = baseline + other / np.where(height, height, 1) * own_height
    # A running median follows what is left of the baselines' difference, and passes over peaks.
    half = len(spectrum) // _BASELINE_PARTS // 2
    padded = np.pad(other - own, ((0, 0), (half, half)), "edge")
    drift = median_filter(padded.ravel(), 2 * half + 1).reshape(padded.shape)  # Quick when flat.
    numbers = donors.numbers.copy()
    numbers[:, spectrum.columns] = other - drift[:, half : half + len(spectrum)] * (half > 1)
    return replace(donors, numbers=numbers)


def _is_smooth(numbers: Floats) -> bool:
    """Distant columns are the yardstick, since all genes of a sample may rise and fall together."""
    columns = centred(numbers[:: max(len(numbers) // _ROWS_FOR_SMOOTHNESS, 1)])
    lengths = np.linalg.norm(columns, axis=0)
    columns = columns[:, lengths > 0] / lengths[lengths > 0]
    if columns.shape[1] <= 2 * RUNS:
        return False
    near, far = (
        np.median(((columns - np.roll(columns, lag, axis=1)) ** 2).sum(axis=0))
        for lag in (1, columns.shape[1] // 3)
    )
    return bool(near < far / 10)


def centred(numbers: Floats) -> Floats:
    """Each column about its mean, with 0 for a missing cell, and small enough to square."""
    known = ~np.isnan(numbers)
    values = np.where(known, numbers, 0.0)
    values /= np.maximum(np.abs(values).max(axis=0), np.finfo(float).tiny)
    values -= values.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    values *= known
    return values
