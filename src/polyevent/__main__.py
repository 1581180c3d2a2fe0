from polyevent.cli import main

raise SystemExit(main())
