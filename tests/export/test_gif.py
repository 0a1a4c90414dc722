import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

from svm_desktop.contracts.progress import Cancelled, Progress
from svm_desktop.export.gif import gif_bytes


def moving_square(at):
    """On a ground that costs much to store, with more colours than a GIF can have."""
    frame = np.full((120, 160), 0xFFFFFF)
    frame[60:] = 0x010101 * np.random.default_rng(0).integers(0, 256, (60, 160))
    frame[10:30, 5 * at : 5 * at + 20] = 0x1F6FD0
    return frame


def test_flat_colours_are_exact_and_what_stands_still_is_stored_once():
    content = gif_bytes(moving_square, [100] * 20)
    frames = ImageSequence.all_frames(Image.open(io.BytesIO(content)), lambda f: f.convert("RGB"))
    assert len(frames) == 20
    for at, frame in enumerate(frames):
        error = np.array(frame, int) - (moving_square(at)[..., None] >> [16, 8, 0] & 255)
        assert not error[:60].any() and np.abs(error).max() <= 4
    assert len(content) < 1.5 * len(gif_bytes(moving_square, [100] * 2))


def test_it_can_be_cancelled_between_frames():
    progress = Progress(lambda fraction, _: fraction > 0.2 and progress.cancel())
    with pytest.raises(Cancelled):
        gif_bytes(moving_square, [100] * 20, progress)


def test_a_few_markers_keep_their_colour_among_many_commoner_greys():
    greys = (0x010101 * np.arange(100, 250)).repeat(60)
    edges = 0xE69F00 + np.arange(1, 251)
    frame = np.concatenate([np.full(50, 0xE69F00), edges, greys]).reshape(93, 100)
    with Image.open(io.BytesIO(gif_bytes(lambda at: frame, [100, 100]))) as gif:
        assert gif.convert("RGB").getpixel((0, 0)) == (0xE6, 0x9F, 0x00)
