# The way in from Python. A `path` is the moves from the root to a position, and every grade counts
# its mate distance from the root.

cdef enum:
    HIGH_UP_NODES = 50


cdef Frame *follow(Solver s, tuple path) except NULL:
    if path[:len(s.path)] != s.path:
        s.start, s.path = s.root, ()
    cdef Frame *f = s.start
    cdef PlyMove move
    for move in path[len(s.path):]:
        if f.child == NULL and not make_room(s, f, 1):
            break
        s.rules.play(s.context, f.state, move, f.child.state)
        f = f.child
    s.cursor.check()
    s.start, s.path, s.halted = f, path, False
    return f


cdef void prepare_sizes(Solver s, int need) noexcept:
    """Few subtrees near the root are ever finished, so those levels take the sizes below them."""
    cdef bint asks_distance = need % GRADE not in (GRADE // 2, -GRADE // 2)
    cdef Frame *f = s.root
    cdef Frame *above
    if not s.weights.success:
        return
    while True:
        if asks_distance != s.asks_distance:
            f.usual_size, s.other_sizes[f.level] = s.other_sizes[f.level], f.usual_size
        if f.child == NULL:
            break
        f = f.child
    s.asks_distance = asks_distance
    while not asks_distance and f.level >= 2:
        if f.usual_size > SIZE_SCALE * HIGH_UP_NODES:
            above = f.parent.parent
            above.usual_size = max(above.usual_size, 2 * min(f.usual_size, MOST_SIZE))
        f = f.parent


def ask(Solver s, tuple path, int need, bint names_move):
    """A bound on the grade, on one side of `need` or the other, and a move; None if halted."""
    cdef Frame *f = follow(s, path)
    cdef int bound = 0
    prepare_sizes(s, need)
    s.base, s.halted_levels = f if names_move else NULL, 0
    with nogil:
        if not may_enter(s):
            pass
        elif f.state.player == PLY_OVER:
            bound = final_grade(s, f)
        else:
            bound = prove(s, f, need, &f.look_credit)
    s.cursor.check()
    return None if s.halted else (bound, f.best_move)


def unfinished_levels(Solver s, long long least_nodes):
    """Where the last `ask` was halted, down to the last level that had spent so many nodes."""
    cdef Frame *f = s.start
    cdef const Halt *halt
    levels = []
    while f != NULL and f.level < s.halted_levels and s.halts[f.level].nodes >= least_nodes:
        halt = s.halts + f.level
        sort_by_priority(f, halt.current + 1, halt.deferred)
        maximising = f.state.player == 0
        best = None if halt.best == NO_GRADE else halt.best if maximising else -halt.best
        moves = [f.moves[at] for at in range(halt.current, f.count)]
        levels.append((maximising, best, f.best_move, moves, halt.nodes))
        f = f.child
    return levels


def seat_at(Solver s, tuple path):
    cdef int player = follow(s, path).state.player
    return None if player == PLY_OVER else player


def key_at(Solver s, tuple path):
    cdef Frame *f = follow(s, path)
    find_key(s, f, s.rules.key)
    return (<char *>f.key)[:8 * s.rules.key_words]


cdef void read_entry(Solver s, Frame *f, EntryHead *head, GradeBounds *known) noexcept:
    known[0] = GradeBounds(worst_grade(s, 1, 1), best_grade(s, 1, 1))
    memset(head, 0, sizeof(EntryHead))
    f.code = write_key(s, f, f.key)
    if s.table.buckets:
        read_bounds(s, f.code, f.key, lead_in(s, f.state), head, known)


def bounds_at(Solver s, tuple path):
    """What is known of a position's grade with no search."""
    cdef Frame *f = follow(s, path)
    cdef EntryHead head
    cdef GradeBounds known
    cdef double paid[PLY_MAX_PLAYERS]
    if f.state.player == PLY_OVER:
        s.rules.payoffs(s.context, f.state, paid)
        s.cursor.check()
        return (grade_at(s, paid[0], f.level),) * 2
    read_entry(s, f, &head, &known)
    lower = shift_mate_distance(known.lower, -f.level)
    upper = shift_mate_distance(known.upper, -f.level)
    if s.lower_sum.count and f.level:
        known = within_reach(s, f)
        return max(lower, known.lower), min(upper, known.upper)
    return lower, upper


def record(Solver s, tuple path, int need, int bound, move, long long nodes):
    """Puts in the table an answer that several jobs gave together."""
    cdef Frame *f = follow(s, path)
    cdef EntryHead head
    cdef GradeBounds known
    read_entry(s, f, &head, &known)
    if move is not None:
        head.move = fingerprint(move)
    if s.table.buckets:
        store_entry(s, f, need, &head, &known, bound, nodes)
