from svm_desktop.cli import main

raise SystemExit(main())
