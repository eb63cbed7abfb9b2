"""The solver's native loop. The parts are included, so that they inline into each other.

Each part uses only those above it.
"""

include "../common/prelude.pxi"
include "../common/table.pxi"
include "../common/worker.pxi"
include "../common/ordering.pxi"
include "../common/abdada.pxi"

from libc.math cimport sqrtf
from libc.string cimport memmove

from plyforge import Cursor

include "solver.pxi"
include "grades.pxi"
include "lookahead.pxi"
include "scores.pxi"
include "images.pxi"
include "entries.pxi"
include "sifting.pxi"
include "patterns.pxi"
include "ranking.pxi"
include "prove.pxi"
include "asking.pxi"
include "sharing.pxi"
include "trials.pxi"
