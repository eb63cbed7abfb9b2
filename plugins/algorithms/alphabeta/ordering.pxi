# Which move to try next. The order changes how long a search takes, and never its value.
#
# A move's promise, from the top bit down: the file's order hint (32 bits), whether it is one of
# the level's two killers, its history of cuts or its merit, and last its flags.

cdef enum:
    FIRST_KILLER = 1 << 30
    SECOND_KILLER = 1 << 29
    MOST_HISTORY = 1 << 24
    FLAG_BITS = 4
    NOISY = 1
    URGENT = 2
    POOR = 4
    TRIED = 8
    # Past this many moves tried, a cut is unlikely, so the rest are sorted in one go.
    PICKED_SINGLY = 5


cdef inline unsigned short fingerprint(PlyMove move) noexcept nogil:
    """Stands for a move in the table, where a mix-up only spoils the order. Never 0."""
    return max(<PlyWord>1, ((move ^ move >> 32) * 0x9e3779b97f4a7c15ULL) >> 48)


cdef inline int *history_of(Worker w, const Frame *f, PlyMove move) noexcept nogil:
    cdef PlyWord slot = ((move >> w.rules.step_shift) * 0x9e3779b97f4a7c15ULL) >> 52
    return w.history + 2 * slot + (f.state.player & 1)


cdef inline void swap_moves(Frame *f, int a, int b) noexcept nogil:
    f.moves[a], f.moves[b] = f.moves[b], f.moves[a]
    f.promise[a], f.promise[b] = f.promise[b], f.promise[a]


cdef inline bint bring_forward(Frame *f, unsigned short wanted) noexcept nogil:
    cdef int at
    for at in range(f.count if wanted else 0):
        if fingerprint(f.moves[at]) == wanted:
            swap_moves(f, 0, at)
            return True
    return False


cdef inline int as_killer(const Frame *f, PlyMove move) noexcept nogil:
    return FIRST_KILLER if move == f.killers[0] else SECOND_KILLER if move == f.killers[1] else 0


cdef inline void make_killer(Frame *f, PlyMove move) noexcept nogil:
    if f.killers[0] != move:
        f.killers[0], f.killers[1] = move, f.killers[0]


cdef inline void weigh_moves(
    Worker w, Frame *f, int first, bint by_hints, bint by_cuts
) noexcept nogil:
    cdef int at
    cdef long long promise
    cdef const PlyHint *hint = w.hints
    if by_hints:
        w.rules.hints(w.context, f.state, f.moves + first, f.count - first, w.hints)
    for at in range(first, f.count):
        promise = 0
        if by_hints:
            promise = (ordered(hint.order) & ~<long long>0xffffffffULL) + (hint.noisy != 0)
            hint += 1
        if by_cuts:
            promise += (history_of(w, f, f.moves[at])[0] << FLAG_BITS) + as_killer(f, f.moves[at])
        f.promise[at] = promise


cdef inline bint comes_before(
    long long promise, PlyMove move, const Frame *f, int other
) noexcept nogil:
    """Ties go to the file's order."""
    return (promise > f.promise[other]) | ((promise == f.promise[other]) & (move < f.moves[other]))


cdef inline void sort_moves(Frame *f, int first, int end) noexcept nogil:
    """Shell's sort, which for a short list is an insertion sort."""
    cdef int at, to, gap = 1
    cdef long long promise
    cdef PlyMove move
    while 9 * gap < end - first:
        gap = 3 * gap + 1
    while gap:
        for at in range(first + gap, end):
            promise, move, to = f.promise[at], f.moves[at], at
            while to - gap >= first and comes_before(promise, move, f, to - gap):
                f.promise[to], f.moves[to] = f.promise[to - gap], f.moves[to - gap]
                to -= gap
            f.promise[to], f.moves[to] = promise, move
        gap //= 3


cdef inline void left_to_right(Frame *f) noexcept nogil:
    cdef int at
    cdef bint rising = True
    for at in range(f.count):
        f.promise[at] = 0
        rising &= at == 0 or f.moves[at - 1] < f.moves[at]
    if not rising:
        sort_moves(f, 0, f.count)


cdef inline void pick_move(Frame *f, int at, int end) noexcept nogil:
    """Puts the most promising of the moves from `at` to `end` at `at`."""
    cdef int other, best = at
    if at == PICKED_SINGLY:
        sort_moves(f, at, end)
    elif at < PICKED_SINGLY:
        for other in range(at + 1, end):
            best = other if comes_before(f.promise[other], f.moves[other], f, best) else best
        swap_moves(f, at, best)


cdef inline int pass_over(Frame *f, int at, int run, int end) noexcept nogil:
    """Returns the place after a run of moves that were dealt with together."""
    if at < PICKED_SINGLY < at + run:
        sort_moves(f, at + run, end)
    return at + run


cdef inline void reward(Worker w, Frame *f, PlyMove move, int depth) noexcept nogil:
    cdef int *count = history_of(w, f, move)
    cdef int slot
    make_killer(f, move)
    count[0] += min(depth, 64) * min(depth, 64)
    if count[0] > MOST_HISTORY:
        for slot in range(2 * HISTORY_SLOTS):
            w.history[slot] >>= 1


# Threads walk the same tree. Each puts off a move that another is busy with, in the hope of
# finding its answer in the table later.

cdef inline void set_busy(Worker w, const Frame *f, PlyMove move, bint busy) noexcept nogil:
    cdef PlyWord tag = ply_mix(f.code + move)
    poke(w.table.busy + tag % BUSY_SLOTS, tag if busy else 0)


cdef inline int pick_free_move(Worker w, Frame *f, int at, int fresh) noexcept nogil:
    """As `pick_move`. Moves from `fresh` on were put off; returns where those now begin."""
    cdef PlyWord tag
    cdef int later
    while at < fresh:
        pick_move(f, at, fresh)
        tag = ply_mix(f.code + f.moves[at])
        if peek(w.table.busy + tag % BUSY_SLOTS) != tag:
            break
        for later in range(at + 1, f.count):
            swap_moves(f, later - 1, later)
        fresh -= 1
    return fresh
