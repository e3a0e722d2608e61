"""`python -m sharpline`."""

import sys

from sharpline.cli import main

sys.exit(main())
