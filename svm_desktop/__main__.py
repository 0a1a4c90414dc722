import sys

# A bundle has no interpreter to start, so it starts itself to read a workbook.
if sys.argv[1:] == ["--sheet-process"]:
    from svm_desktop.data.reading.sheet_process import main as read_sheet

    read_sheet()
    raise SystemExit

from svm_desktop.cli import main

raise SystemExit(main())
