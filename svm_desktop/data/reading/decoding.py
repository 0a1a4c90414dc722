"""A file's text as the readers take it: UTF-8 in which every line ends in a line feed."""

from __future__ import annotations

import codecs
import io
import locale
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import chardet

from svm_desktop.contracts.errors import InputError
from svm_desktop.contracts.limits import MAX_FILE_BYTES
from svm_desktop.contracts.progress import Progress
from svm_desktop.contracts.wording import system_reason
from svm_desktop.data.reading.imported import check_byte_size

_READ_SIZE = 2**18
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """A file within the size limit, which can be read more than once."""
    try:
        with path.open("rb") as opened:
            # A pipe has no size and cannot be rewound, so it is copied, up to just past the limit.
            file = opened if path.is_file() else io.BytesIO(opened.read(MAX_FILE_BYTES + 1))
            check_byte_size(file.seek(0, io.SEEK_END), f"“{path.name}”")
            file.seek(0)
            yield file
    except OSError as error:
        raise InputError(f"“{path.name}” could not be opened: {system_reason(error)}.") from error


def detect_encoding(file: BinaryIO, name: str, fallback: str | None = None) -> str:
    """A form of Unicode, or else the `fallback` or the system's legacy code page."""
    system = codecs.lookup(locale.getencoding()).name
    code_page = "cp1252" if system in ("ascii", "iso8859-1", "utf-8") else system
    # Plain ASCII tells nothing, and the detector is as slow over it as the parser, holding the GIL.
    parts = enumerate(iter(partial(file.read, _READ_SIZE), b""))
    file.seek(next((at * _READ_SIZE for at, part in parts if not part.isascii()), 0))
    found = chardet.detect(
        file.read(3 * _READ_SIZE),
        max_bytes=2 * _READ_SIZE,
        include_encodings=[*_UNICODE, code_page],
        no_match_encoding=code_page,
        compat_names=False,
    )["encoding"]
    file.seek(0)
    if found is None:
        raise InputError(
            f"“{name}” is a binary file, not a table; "
            "open a CSV, TSV, xlsx, xls, ods, LIBSVM or ARFF file."
        )
    if found in ("ascii", "utf-8-sig"):
        return "utf-8"
    if found in _UNICODE:
        return found
    # Not the name that was found: chardet calls cp950 big5hkscs, for one.
    return fallback if fallback and not fallback.lower().startswith("utf") else code_page


def read_as_utf8(file: BinaryIO, encoding: str, progress: Progress) -> bytes:
    """Byte-order marks, which joined files repeat, and NULs are left out. It closes the file."""
    size = file.seek(0, io.SEEK_END)

    def pieces(step: Progress) -> Iterator[str]:
        stream.seek(0)
        while piece := stream.read(_READ_SIZE):
            step.report(file.tell() / max(size, 1))
            yield piece

    try:
        with io.TextIOWrapper(file, encoding) as stream:
            # Most files need no change, and encoding them again makes reading a fifth slower.
            if encoding == "utf-8" and not any(
                "\ufeff" in piece or "\0" in piece or stream.newlines not in (None, "\n")
                for piece in pieces(progress.part(0, 0.2))
            ):
                file.seek(0)
                text = file.read()
            else:
                utf8 = io.BytesIO()
                for piece in pieces(progress.part(0.2, 1)):
                    utf8.write(piece.replace("\ufeff", "").encode().replace(b"\0", b""))
                text = utf8.getvalue()
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text; choose its encoding (option encoding, --encoding)."
        ) from None
    return text if text.endswith(b"\n") else text + b"\n"


def chunk_end(text: bytes, start: int, size: int) -> int:
    """Just past the first line end that is at least `size` bytes on."""
    return text.find(b"\n", start + size) + 1 or len(text)
