"""Figures as programs other than Qt draw them."""

import shutil
import subprocess

import numpy as np
import pytest
from PySide6.QtGui import QImage


def pixels_of(image):
    """(rows, columns, red green blue)."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return (
        np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
    )


def run(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout


def viewed(path, width, height):
    commands = {
        ".svg": ("rsvg-convert", "-w", width, "-h", height),
        ".pdf": ("pdftoppm", "-png", "-scale-to-x", width, "-scale-to-y", height),
    }
    content = path.read_bytes() if path.suffix == ".png" else run(*commands[path.suffix], path)
    return pixels_of(QImage.fromData(content))


def share_that_differs(one, other):
    """Of blocks of 4 × 4 pixels, within which viewers smooth edges each in their own way."""
    rows, columns = one.shape[0] // 4, one.shape[1] // 4
    blocks = (one - other)[: 4 * rows, : 4 * columns].reshape(rows, 4, columns, 4, 3)
    return float((np.abs(blocks.mean(axis=(1, 3))).max(axis=2) > 50).mean())
