"""Reading positions as symbols, valuing them, and learning those values by self-play."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING
from libc.math cimport INFINITY, expf, fabs, log, sqrtf
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memcpy, memset
from plyforge_native cimport (
    PLY_CHANCE,
    PLY_MAX_PLAYERS,
    PLY_OVER,
    PLY_PAYOFFS,
    PlyCall,
    PlyContext,
    PlyHeuristic,
    PlyHint,
    PlyMove,
    PlyRoot,
    PlyRules,
    PlyState,
    PlyWord,
    ply_below,
    ply_halted,
    ply_mix,
    ply_random,
)

cdef extern from *:
    int __builtin_clzll(PlyWord) nogil
    int __builtin_ctzll(PlyWord) nogil
    int __builtin_popcountll(PlyWord) nogil

cdef enum:
    CACHE_LINE = 64


cdef class Owner:
    """Frees with itself all the memory that it took."""

    cdef list blocks

    def __cinit__(self):
        self.blocks = []

    cdef void *take(self, size_t count, size_t size) except NULL:
        cdef Block block = Block.__new__(Block)
        # The padding keeps two threads' working space off one cache line, and vectors on one.
        block.data = calloc(count * size + 2 * CACHE_LINE, 1)
        if block.data == NULL:
            raise MemoryError()
        self.blocks.append(block)
        return <char *>block.data + (-<size_t>block.data & CACHE_LINE - 1)

    cdef int *integers(self, values) except NULL:
        cdef int *copy = <int *>self.take(len(values), sizeof(int))
        for at, value in enumerate(values):
            copy[at] = value
        return copy


@cython.final
cdef class Block:
    cdef void *data

    def __dealloc__(self):
        free(self.data)


cdef inline const PlyRoot *root_of(cursor) except NULL:
    return <const PlyRoot *><size_t>cursor.address


cdef inline double uniform(PlyContext *context) noexcept nogil:
    return (ply_random(&context.random) >> 11) / 9007199254740992.0


cdef inline bint forgives_a_fault(PlyContext *context) noexcept nogil:
    """The rules need not cope with a position that play does not reach."""
    if context.fault <= 0:
        return False
    context.fault = 0
    return True


cdef PlyMove draw_move(
    const PlyRules *rules, PlyContext *context, const PlyState *state, PlyMove *moves,
    double *weights,
) noexcept nogil:
    """Any move, or an outcome by its probability. The caller checks for a fault."""
    cdef int at, count = rules.moves(context, state, moves)
    cdef double left = 0
    if not count:
        return 0
    if state.player != PLY_CHANCE:
        return moves[ply_below(&context.random, count)]
    rules.weights(context, state, moves, count, weights)
    for at in range(count):
        left += weights[at]
    left *= uniform(context)
    for at in range(count - 1):
        left -= weights[at]
        if left < 0:
            return moves[at]
    return moves[count - 1]


include "reader.pxi"
include "captures.pxi"
include "sampler.pxi"
include "weights.pxi"
include "values.pxi"
include "selfplay.pxi"
