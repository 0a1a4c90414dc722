"""The largest input that is accepted. Past a limit the refusal comes before the work."""

MAX_FILE_BYTES = 2**30
"""Of a file on disk, and of a workbook once unpacked."""

MAX_COLUMNS = 100_000
MAX_CLASSES = 256

MAX_ENCODED_WIDTH = 100_000
"""Features after each category has become a column of its own."""

MAX_CELLS = 250_000_000
"""Rows × columns of a dense table, and rows × width of dense encoded rows: 2 GB of float64."""

MAX_SHEET_CELLS = 25_000_000
"""Of a workbook's sheet, from A1 to its farthest cell. Each takes 32 bytes, even when empty."""

MAX_FILLED_CELLS = 50_000_000
"""Cells that are not 0, in a sparse table with more than MAX_CELLS: 600 MB."""

MAX_SPARSE_ROWS = 5_000_000
"""Of such a table. However few cells a row fills, training on it takes about 1 kB."""

MAX_WORDS = 50_000
"""Different words that the step `words` keeps of one column."""
