import pytest

from svm_desktop.data.reading import chunks, decoding


@pytest.fixture
def small_chunks(monkeypatch):
    """Short texts are cut as often as large files are."""
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 1500)
    monkeypatch.setattr(chunks, "_BYTES_PER_COLUMN", 1)
    monkeypatch.setattr(decoding, "_READ_SIZE", 1002)
