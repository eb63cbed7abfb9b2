"""`python -m plyforge`."""

import sys

from plyforge.cli import main

if __name__ == "__main__":
    sys.exit(main())
