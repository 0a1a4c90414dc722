"""How many independent values a series is worth."""

from __future__ import annotations

import numpy as np


def effective_sample_size(series: np.ndarray) -> float:
    """n / (1 + 2 Σ ρₖ), at most n. The sum ends by Geyer's initial positive sequence."""
    count, centred = len(series), series - series.mean()
    if not centred.any():
        return count
    covariances = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * count)) ** 2)[: count - count % 2]
    pairs = covariances.reshape(-1, 2).sum(axis=1) / covariances[0]
    return count / max(1.0, 2 * float(pairs[np.logical_and.accumulate(pairs > 0)].sum()) - 1)
