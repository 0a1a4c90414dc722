"""Made-up tables that behave like measured spectra and like gene expression."""

from __future__ import annotations

import numpy as np
import pandas as pd

from svm_desktop.contracts.arrays import Floats

WAVELENGTHS = np.arange(1100, 2500, 7)
# Each band is (centre, width, height), in nm and absorbance.
_COMMON_BANDS = (
    (1205, 35, 0.18),
    (1460, 55, 0.5),
    (1770, 45, 0.14),
    (1935, 45, 0.7),
    (2100, 65, 0.45),
    (2310, 50, 0.35),
    (2470, 60, 0.4),
)
GRAIN_BANDS = {"barley": 1690, "oats": 2030, "wheat": 2210}
_SAMPLES_PER_GRAIN, _REPLICATES = 20, 3

_PATIENTS, _GENES = 60, 2000
INFORMATIVE_GENES = tuple(
    f"gene {number:04}" for number in (87, 214, 390, 555, 731, 968, 1142, 1406, 1653, 1899)
)


def _band(centre: float, width: float) -> Floats:
    return np.exp(-0.5 * ((WAVELENGTHS - centre) / width) ** 2)


def spectra_table() -> pd.DataFrame:
    """Each grain has one weak, narrow band of its own, which scatter and a baseline hide."""
    random = np.random.default_rng(0)
    grains = np.tile(list(GRAIN_BANDS), _SAMPLES_PER_GRAIN)
    common = np.array([height * _band(centre, width) for centre, width, height in _COMMON_BANDS])
    own = np.array([_band(GRAIN_BANDS[grain], 16) for grain in grains])
    pure = random.normal(1, 0.012, (len(grains), len(common))) @ common
    pure += random.normal(0.03, 0.006, (len(grains), 1)) * own

    def effect(between_samples: float, between_replicates: float) -> Floats:
        shared = random.normal(0, between_samples, (len(grains), 1)).repeat(_REPLICATES, axis=0)
        return shared + random.normal(0, between_replicates, shared.shape)

    ramp = np.linspace(-1, 1, len(WAVELENGTHS))
    baseline = 0.5 + effect(0.1, 0.04) + (0.1 + effect(0.006, 0.003)) * ramp
    measured = np.exp(effect(0.15, 0.06)) * (pure.repeat(_REPLICATES, axis=0) + baseline)
    measured += random.normal(0, 0.001, measured.shape)
    table = pd.DataFrame(measured.round(4), columns=[f"{each} nm" for each in WAVELENGTHS])
    samples = [f"S{number + 1:02}" for number in range(len(grains))]
    table.insert(0, "sample", np.repeat(samples, _REPLICATES))
    table.insert(1, "grain", grains.repeat(_REPLICATES))
    return table


def genes_table() -> pd.DataFrame:
    """Expression on a log scale. A few genes differ between the classes; the rest are noise."""
    random = np.random.default_rng(0)
    names = [f"gene {number + 1:04}" for number in range(_GENES)]
    ill = random.permutation(_PATIENTS) % 2 == 1
    scores = random.normal(size=(_PATIENTS, _GENES))
    informative = [names.index(name) for name in INFORMATIVE_GENES]
    scores[:, informative] += 1.3 * np.outer(ill, np.resize([1, -1], len(informative)))
    levels = random.normal(8, 1.5, _GENES) + random.uniform(0.4, 1, _GENES) * scores
    table = pd.DataFrame(levels.round(2), columns=names)
    table.insert(0, "patient", [f"P{number + 1:02}" for number in range(_PATIENTS)])
    table.insert(1, "diagnosis", np.where(ill, "tumour", "healthy"))
    return table
