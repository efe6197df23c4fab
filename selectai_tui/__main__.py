from selectai_tui.cli import main

raise SystemExit(main())
