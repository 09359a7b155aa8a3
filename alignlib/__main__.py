from alignlib.cli import main

raise SystemExit(main())
