"""A file's bytes, and its text as UTF-8 with one kind of line end."""

from __future__ import annotations

import codecs
import io
import locale
from collections.abc import Iterator
from pathlib import Path

import chardet
import numpy as np

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_FILE_BYTES
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import system_reason
from svm_desktop.data.reading.sizes import refuse_bytes

_PIECE = 2**18
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


def file_bytes(path: Path) -> bytes:
    try:
        refuse_bytes(path.stat().st_size, f"“{path.name}”")
        with path.open("rb") as file:
            # A pipe has no size, so it is cut off just past the limit.
            raw = file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"“{path.name}” could not be opened: {system_reason(error)}.") from error
    refuse_bytes(len(raw), f"“{path.name}”")
    return raw


def detect_encoding(raw: bytes, name: str) -> str:
    system = codecs.lookup(locale.getencoding()).name
    legacy = system if system.startswith("cp") else "cp1252"
    # Plain ASCII tells nothing, and the detector is as slow over it as the parser, holding the GIL.
    starts = range(0, len(raw), _PIECE)
    start = next((at for at in starts if not raw[at : at + _PIECE].isascii()), 0)
    found = chardet.detect(
        raw[start : start + 3 * _PIECE],
        max_bytes=2 * _PIECE,
        include_encodings=[*_UNICODE, legacy],
        compat_names=False,
    )
    if found["encoding"] is None:
        raise InputError(
            f"“{name}” is a binary file, not a table; "
            "open a CSV, TSV, xlsx, xls, ods, LIBSVM or ARFF file."
        )
    return "utf-8" if found["encoding"] in ("ascii", "utf-8-sig") else found["encoding"]


def plain_text(raw: bytes, encoding: str, progress: Progress) -> bytes:
    """UTF-8 in which every line ends in a line feed, without byte-order marks or NULs."""
    plain = io.BytesIO()
    same = 0  # Most files need no change, and a copy would take as long as parsing them.
    try:
        for piece in _plain_pieces(raw, encoding, progress):
            if not plain.tell() and raw.startswith(piece, same):
                same += len(piece)
            else:
                plain.writelines([piece] if plain.tell() else [memoryview(raw)[:same], piece])
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text; choose its encoding (option encoding, --encoding)."
        ) from None
    text = plain.getvalue() or raw[:same]
    return text if text.endswith(b"\n") else text + b"\n"


def _plain_pieces(raw: bytes, encoding: str, progress: Progress) -> Iterator[bytes]:
    decoder, after_return = codecs.getincrementaldecoder(encoding)(), False
    for start in range(0, len(raw), _PIECE):
        progress.report(start / len(raw))
        piece = raw[start : start + _PIECE]
        text = decoder.decode(piece, final=start + _PIECE >= len(raw))
        piece = piece if encoding == "utf-8" else text.encode()
        piece = piece.replace(codecs.BOM_UTF8, b"") if "\ufeff" in text else piece
        piece = piece.replace(b"\0", b"") if b"\0" in piece else piece
        piece = piece.removeprefix(b"\n") if after_return else piece
        after_return = piece.endswith(b"\r")
        yield _line_feeds(piece) if b"\r" in piece else piece


def _line_feeds(piece: bytes) -> bytes:
    codes = np.frombuffer(piece, np.uint8)
    if ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any():
        return piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return piece.replace(b"\r", b"") + b"\n" * piece.endswith(b"\r")  # Several times faster.


def block_end(text: bytes, start: int, size: int) -> int:
    """Just past the first line end that is at least `size` bytes on."""
    return text.find(b"\n", start + size) + 1 or len(text)
