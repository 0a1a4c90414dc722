"""Frames as a small animated GIF."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from svm_desktop.contracts.arrays import Ints
from svm_desktop.contracts.progress import SILENT, Progress

_COLOURS = 127  # One more marks the pixels that are as in the frame before.
_SAMPLED_FRAMES = 6
_UNKNOWN = 255


def gif_bytes(
    frame_at: Callable[[int], Ints], milliseconds: Sequence[int], progress: Progress = SILENT
) -> bytes:
    """A frame is a (height, width) array of 0xRRGGBB, and shows for its `milliseconds`.

    All share one palette and none is dithered. So what stands still neither flickers nor is
    stored twice.
    """
    count = len(milliseconds)
    sampled = np.unique(np.linspace(0, count - 1, _SAMPLED_FRAMES).astype(int)).tolist()
    palette = _palette(np.concatenate([frame_at(at).ravel() for at in sampled]))
    nearest, index_of = KDTree(palette), np.full(2**24, _UNKNOWN, dtype=np.uint8)

    def frames() -> Iterator[Image.Image]:
        for at in range(count):
            progress.report(at / count)
            pixels = frame_at(at)
            new = np.unique(pixels[index_of[pixels] == _UNKNOWN])
            index_of[new] = nearest.query(_channels(new))[1]
            image = Image.fromarray(index_of[pixels])
            image.putpalette(palette.tobytes())
            yield image

    images, file = frames(), io.BytesIO()
    next(images).save(
        file,
        "GIF",
        save_all=True,
        append_images=images,
        duration=list(milliseconds),
        loop=0,
        palette=palette.tobytes(),
        optimize=True,
    )
    return file.getvalue()


def _channels(colours: Ints) -> np.ndarray:
    return np.stack([colours >> 16, colours >> 8, colours], axis=-1).astype(np.uint8)


def _palette(pixels: Ints) -> np.ndarray:
    """Each next colour is the one whose pixels have the greatest squared error so far.

    So the colours of markers stay exact, which a median cut would blend with their edges.
    """
    colours, counts = np.unique(pixels, return_counts=True)
    channels, errors = _channels(colours).astype(float), np.full(len(colours), 3 * 255.0**2)
    chosen: list[int] = []
    while len(chosen) < _COLOURS and errors.any():
        chosen.append(int((counts * errors).argmax()))
        errors = np.minimum(errors, ((channels - channels[chosen[-1]]) ** 2).sum(axis=1))
    return _channels(colours[chosen])
