"""The native loops of alpha-beta. The parts are included, so that they inline into each other."""

cimport cython
from libc.math cimport INFINITY, NAN, fabs, isfinite, isnan, log
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcpy, memset
from plyforge_native cimport (
    PLY_CHANCE,
    PLY_MAX_PLAYERS,
    PLY_MAX_VALUE_WORDS,
    PLY_MAX_WIDTH,
    PLY_OVER,
    PlyContext,
    PlyDomain,
    PlyEvaluator,
    PlyHint,
    PlyKey,
    PlyMove,
    PlyRoot,
    PlyRules,
    PlyState,
    PlyWord,
    ply_halted,
    ply_mix,
)

import mmap

from plyforge import GAME_LENGTH, PlyforgeError

cdef extern from "machine.h" nogil:
    ctypedef long long Rank
    const Rank RANK_TOP
    const int MOST_HASTE
    long long ordered(double number)
    Rank rank_of(double number, int haste)
    int haste_of(Rank rank)
    double number_of(Rank rank)
    bint try_lock(unsigned char *byte)
    void unlock(unsigned char *byte)
    PlyWord peek(const PlyWord *word)
    void poke(PlyWord *word, PlyWord value)
    void prefetch(const void *address)
    int bit_length(PlyWord word)

cdef enum:
    # Haste is this less the moves to the end. It is more than twice the longest game.
    FAR = 32000
    # Which of a value's bounds are meant.
    LOWER = 1
    UPPER = 2
    BOTH = 3

include "table.pxi"
include "worker.pxi"
include "ordering.pxi"
include "experience.pxi"
include "objects.pxi"
include "search.pxi"
include "values.pxi"
include "selective.pxi"
include "visit.pxi"
include "chance.pxi"
include "solver.pxi"


def plies_of(int haste):
    return FAR - abs(haste)
