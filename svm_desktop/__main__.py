import sys
from importlib import import_module

# A bundle has no interpreter to start, so it starts itself as each of its child processes.
_CHILDREN = {
    "--sheet-process": ("svm_desktop.data.reading.sheet_process", "main"),
    "--compile-solver": ("svm_desktop.solver", "warm_up"),
}

if len(sys.argv) == 2 and sys.argv[1] in _CHILDREN:
    module, function = _CHILDREN[sys.argv[1]]
    try:
        getattr(import_module(module), function)()
    except BaseException:  # A panic in the workbook library is no Exception.
        # The parent explains the failure. A windowed bundle would show a dialog, and wait.
        raise SystemExit(1) from None
else:
    from svm_desktop.cli import main

    raise SystemExit(main())
