import sys

from minimax_nav.cli import main

sys.exit(main())
