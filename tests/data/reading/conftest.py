import pytest

from svm_desktop.data.reading import blocks, source


@pytest.fixture
def small_blocks(monkeypatch):
    """Short texts are cut as often as large files are."""
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 1500)
    monkeypatch.setattr(blocks, "_BYTES_PER_COLUMN", 1)
    monkeypatch.setattr(source, "_PIECE", 1002)
