# How well each quiet move has done, for a search that guesses. Unlike a count of cuts, a merit
# is bounded and fades, so it can say how much to reduce a move, and can outlast one search.

cdef enum:
    MOVE_BITS = 13
    REPLY_SLOTS = 1 << 16
    MOST_MERIT = 8192
    MERIT_FOR_A_MOVE_OF_DEPTH = 200
    DEEPEST_LESSON = 8


@cython.final
cdef class Experience:
    cdef short alone[1 << MOVE_BITS]
    # As a reply to the last move, and as a sequel to the one before that.
    cdef short after[2][REPLY_SLOTS]


cdef inline unsigned tag_of(Worker w, const Frame *f, PlyMove move) noexcept nogil:
    cdef PlyWord seated = 2 * (move >> w.rules.step_shift) + (f.state.player & 1) + 1
    return (seated * 0x9e3779b97f4a7c15ULL) >> 32


cdef inline int merit_of(Experience known, const Frame *f, unsigned tag) noexcept nogil:
    """Within three times `MOST_MERIT` of 0."""
    cdef unsigned slot = tag >> (32 - MOVE_BITS)
    return known.alone[slot] + known.after[0][slot ^ f.trail[0]] + known.after[1][slot ^ f.trail[1]]


cdef inline void nudge(short *merit, int amount) noexcept nogil:
    merit[0] += amount - merit[0] * max(amount, -amount) // MOST_MERIT


cdef inline void judge(Experience known, const Frame *f, unsigned tag, int depth) noexcept nogil:
    """A negative depth is blame."""
    cdef unsigned slot = tag >> (32 - MOVE_BITS)
    cdef int amount = MERIT_FOR_A_MOVE_OF_DEPTH * max(-DEEPEST_LESSON, min(depth, DEEPEST_LESSON))
    nudge(&known.alone[slot], amount)
    nudge(&known.after[0][slot ^ f.trail[0]], amount)
    nudge(&known.after[1][slot ^ f.trail[1]], amount)


cdef inline void lay_trail(Frame *f, unsigned tag) noexcept nogil:
    f.below.trail[0], f.below.trail[1] = tag % REPLY_SLOTS, f.trail[0]
