"""A file's bytes, and its text as UTF-8 with one kind of line end."""

from __future__ import annotations

import codecs
import io
import locale
from pathlib import Path

import chardet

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
    encoding = chardet.detect(
        raw, max_bytes=MAX_FILE_BYTES, include_encodings=[*_UNICODE, legacy], compat_names=False
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"“{name}” is a binary file, not a table; "
            "open a CSV, TSV, xlsx, xls, ods, LIBSVM or ARFF file."
        )
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def plain_text(raw: bytes, encoding: str, progress: Progress) -> bytes:
    """UTF-8 in which every line ends in a line feed, without byte-order marks or NULs."""
    source, plain, last = io.TextIOWrapper(io.BytesIO(raw), encoding), io.BytesIO(), b""
    try:
        while piece := source.read(_PIECE):
            progress.report(source.buffer.tell() / len(raw))
            written = piece.replace("\ufeff", "").replace("\0", "").encode()
            plain.write(written)
            last = written[-1:] or last
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text; choose its encoding (option encoding, --encoding)."
        ) from None
    if last != b"\n":
        plain.write(b"\n")
    return plain.getvalue()


def block_end(text: bytes, start: int, size: int) -> int:
    """Just past the first line end that is at least `size` bytes on."""
    return text.find(b"\n", start + size) + 1 or len(text)
