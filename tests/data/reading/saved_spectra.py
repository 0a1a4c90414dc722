"""Spectra as instruments save them, one in each file."""

import numpy as np

AXIS = np.arange(1000, 1200, 5)
BANDS = {"ash": 1050, "oak": 1150}


def spectrum(x, kind, seed):
    noise = np.random.default_rng(seed).normal(0, 0.02, len(x))
    return (0.2 + np.exp(-(((x - BANDS[kind]) / 20) ** 2)) + noise).round(4)


def save_spectrum(path, x, y, above="nm,absorbance\n", separator=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(above + "".join(f"{a}{separator}{b}\n" for a, b in zip(x, y, strict=True)))
    return path


def save_folders(folder, count):
    for kind in BANDS:
        for at in range(count):
            save_spectrum(folder / kind / f"{at}.csv", AXIS, spectrum(AXIS, kind, at))
    return folder
