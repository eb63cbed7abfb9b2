# What a solve learns of a move in its setting: a linear policy over n-tuples, as windows.py picks
# them. The pattern in each window selects a row of weights, and each move has a column. Rows are
# hashed and may overlap, which only blurs the order.

cdef float MISTAKE_STEP = 0.2  # for each doubling of the nodes that were wasted
cdef float COST_STEP = 0.025  # for each doubling of a proof beyond its level's usual size
cdef float RETAINED = 0.996  # of a weight, at each step

WINDOWS = MOST_WINDOWS


def set_windows(Solver s, list windows):
    """Each is the places of three words in a state, and a mask for them all."""
    s.window_count = min(len(windows), <int>MOST_WINDOWS)
    for at, (words, mask) in enumerate(windows[:s.window_count]):
        s.windows[at] = Window(words, mask)


cdef inline int *rows_of(Solver s, const Frame *f) noexcept nogil:
    return s.rows + f.level * MOST_WINDOWS


cdef inline void find_rows(Solver s, const Frame *f) noexcept nogil:
    cdef const PlyWord *words = <const PlyWord *>f.state
    cdef const Window *window
    cdef PlyWord code
    cdef int at
    for at in range(s.window_count):
        window, code = s.windows + at, 2 * at + f.state.player
        code += (words[window.words[0]] & window.mask) * 0x9e3779b97f4a7c15ULL
        code += (words[window.words[1]] & window.mask) * 0xbf58476d1ce4e5b9ULL
        code += (words[window.words[2]] & window.mask) * 0x94d049bb133111ebULL
        rows_of(s, f)[at] = ((code ^ code >> 32) * 0xd6e8feb86659fd93ULL) >> (64 - ROW_BITS)


cdef inline Rate *rate_of(Solver s, const Frame *f, PlyMove move) noexcept nogil:
    cdef PlyWord slot = ((move >> s.rules.step_shift) * 0x9e3779b97f4a7c15ULL) >> (64 - RATE_BITS)
    return s.rates + 2 * slot + f.state.player


cdef inline float *column_of(Solver s, const Frame *f, Rate *rate) noexcept nogil:
    """Columns are given out as moves are met, so a row takes few cache lines."""
    if not rate.column:
        s.columns[f.state.player] += 1
        rate.column = s.columns[f.state.player]
    return s.pattern_weights + rate.column


cdef inline float pattern_score(Solver s, const Frame *f, Rate *rate) noexcept nogil:
    cdef const float *column = column_of(s, f, rate)
    cdef const int *rows = rows_of(s, f)
    cdef float score = 0
    cdef int at
    for at in range(s.window_count):
        score += column[rows[at]]
    return score


cdef inline void shift_score(Solver s, const Frame *f, PlyMove move, float step) noexcept nogil:
    cdef float *column = column_of(s, f, rate_of(s, f, move))
    cdef const int *rows = rows_of(s, f)
    cdef float retained = RETAINED
    cdef int at
    step /= s.window_count
    for at in range(s.window_count):
        column[rows[at]] = retained * column[rows[at]] + step


cdef inline float log2_of(int count) noexcept nogil:
    """Exact at the powers of two, and straight between them, as a float's bits are."""
    cdef float number = count
    cdef int bits
    memcpy(&bits, &number, 4)
    return <float>(bits - (127 << 23)) * (<float>1 / (1 << 23))


cdef inline int blame_for(long long nodes) noexcept nogil:
    """A move that fails at once has cost next to nothing."""
    return max(bit_length(nodes) - 2, 0)


cdef inline void learn_from_cut(Solver s, const Frame *f, int cut) noexcept nogil:
    """The moves before the one that cut have failed. Each one's priority is now its nodes.

    As in a perceptron, the move gains on those. Where most moves cut, the best is the one whose
    proof is the smallest, so it also gains or loses by that.
    """
    cdef float *usual = s.cut_costs + f.level % COSTED_LEVELS
    cdef float excess = log2_of(min(f.priority[cut], <long long>MOST_SIZE)) - usual[0], step = 0
    cdef long long wasted = 0
    cdef int at, blame = 0
    usual[0] += excess * (<float>1 / COSTS_OF_A_LEVEL)
    for at in range(cut):
        wasted += f.priority[at]
        blame += blame_for(f.priority[at])
    if blame:
        step = MISTAKE_STEP * (bit_length(wasted) - 1)
        for at in range(cut):
            if blame_for(f.priority[at]):
                shift_score(s, f, f.moves[at], -step * blame_for(f.priority[at]) / blame)
    shift_score(s, f, f.moves[cut], step - COST_STEP * excess)
