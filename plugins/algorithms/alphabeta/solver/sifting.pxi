# Taking the moves that need no search off the list.

cdef enum:
    # The children's entries are read above this size. A good order leaves less for them to find.
    CHILDREN_SIZE = 20 * SIZE_SCALE
    CHILD_SIZE = 4 * SIZE_SCALE  # and this much for each move
    HINTED_CHILDREN_SIZE = 100 * SIZE_SCALE
    # Under a threat nearly every move is a blunder, so this many that are not end the look.
    MOST_ESCAPES = 2


cdef inline void drop_move(Solver s, Frame *f, int at) noexcept nogil:
    f.count -= 1
    f.moves[at], s.sums[at] = f.moves[f.count], s.sums[f.count]


cdef inline void drop_blunders(Solver s, Frame *f, int side, int goal, int *best) noexcept nogil:
    cdef int run, kept = 0, found = NO_GRADE
    while kept < min(f.count, <int>MOST_ESCAPES):
        run = count_blunders(s, f, kept, side, &found)
        if run < 0 or found >= goal:
            return
        best[0] = max(best[0], found)
        if run:
            f.count -= run
            memmove(f.moves + kept, f.moves + kept + run, (f.count - kept) * sizeof(PlyMove))
            reward_look(&f.child.look_credit)
        kept += 1


cdef inline void send_for_child(Solver s, Frame *f, int at) noexcept nogil:
    """Prefetches the entry of the move that has just been made, so that the waits overlap."""
    s.child_codes[at] = write_key(s, f.child, s.child_keys + at * s.rules.key_words)
    s.child_leads[at] = lead_in(s, f.child.state)
    prefetch(s.table.bucket(s.child_codes[at]))


cdef inline bint child_entry_cuts(
    Solver s, Frame *f, int count, int side, int goal, bint drops, int *best
) noexcept nogil:
    """Enhanced transposition cutoff: whether the table shows that a child meets the goal.

    With `drops`, a move that is shown to fail leaves the list, and its bound goes into `best`.
    """
    cdef int at, least, most
    cdef const PlyWord *key
    cdef EntryHead head
    cdef GradeBounds known
    for at in range(count - 1, -1, -1):
        head.marks = 0
        key = s.child_keys + at * s.rules.key_words
        if not read_bounds(s, s.child_codes[at], key, s.child_leads[at], &head, &known):
            continue
        least = side * shift_mate_distance(known.lower if side > 0 else known.upper, -f.level - 1)
        most = side * shift_mate_distance(known.upper if side > 0 else known.lower, -f.level - 1)
        if least >= goal:
            best[0], f.best_move = least, f.moves[at]
            return True
        if drops and most < goal:
            best[0] = max(best[0], most)
            drop_move(s, f, at)
    return False
