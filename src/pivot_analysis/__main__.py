"""`python -m pivot_analysis` is the `pivots` command."""

import sys

from pivot_analysis.cli.main import main

sys.exit(main())
