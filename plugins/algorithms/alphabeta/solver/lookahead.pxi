# Looking one or two moves ahead, which often answers a question with no search.
#
# In some games a look seldom succeeds, so each kind of position keeps a credit: a success adds to
# it, a failure takes one away, and looks stop while it is spent.

cdef enum:
    LOOK_REWARD = 16  # A look that finds a win in one pays for this many that do not.
    MOST_LOOK_CREDIT = 1024
    NODES_TO_A_RETRY = 128


cdef inline void reward_look(int *credit) noexcept nogil:
    credit[0] = min(credit[0] + LOOK_REWARD, MOST_LOOK_CREDIT)


cdef inline bint distance_decides(Solver s, const Frame *f, int side, int goal) noexcept nogil:
    """Mate distance pruning: whether every game that outlasts the next move gives one answer."""
    return best_grade(s, side, f.level + 2) < goal or worst_grade(s, side, f.level + 2) >= goal


cdef inline bint needs_only_escape(Solver s, const Frame *f, int side, int goal) noexcept nogil:
    """Whether it is enough not to lose to the opponent's next move."""
    return worst_grade(s, side, f.level + 2) < goal <= worst_grade(s, side, f.level + 3)


cdef inline bint look_ahead(Solver s, Frame *f, int side, int goal, int *best) noexcept nogil:
    """Makes each move, and says if that answers, as when one of them wins. Sets `best` if so."""
    cdef int at, found, most = NO_GRADE
    cdef int hoped = best_grade(s, side, f.level + 2)
    cdef int feared = worst_grade(s, side, f.level + 2)
    cdef PlyState *after = f.child.state
    for at in range(1, f.count):
        if f.moves[at] == f.killers[0]:
            f.moves[0], f.moves[at] = f.moves[at], f.moves[0]
    for at in range(f.count):
        s.rules.play(s.context, f.state, f.moves[at], after)
        if s.context.fault:
            return True
        if after.player == PLY_OVER:
            found = side * final_grade(s, f.child) if may_enter(s) else goal
        elif feared >= goal:
            found = feared
        elif hoped < goal:
            found = hoped
        else:
            most = goal  # This move needs a search.
            continue
        if found >= goal:
            f.best_move = f.killers[0] = f.moves[at]
            best[0] = found
            return True
        if found > most:
            f.best_move, most = f.moves[at], found
    if most < goal:
        best[0] = most
    return most < goal


cdef inline bint look_ahead_on_credit(
    Solver s, Frame *f, int side, int goal, int *credit, int *best
) noexcept nogil:
    """As `look_ahead`, but only if it has been paying or is certain to answer."""
    cdef long long leaves = s.leaves
    if credit[0] < -LOOK_REWARD and f != s.base and not distance_decides(s, f, side, goal):
        if s.nodes % NODES_TO_A_RETRY == 0:
            credit[0] = -LOOK_REWARD
        return False
    if not look_ahead(s, f, side, goal, best):
        credit[0] = max(credit[0] - 1, -LOOK_REWARD - 1)
        return False
    if s.leaves > leaves and best[0] >= goal:
        reward_look(credit)
    return True


cdef inline bint counts_blunders(Solver s, const Frame *f) noexcept nogil:
    """Not at the base, where a move must be named."""
    return s.rules.blunders != NULL and f != s.base


cdef inline int count_blunders(Solver s, Frame *f, int first, int side, int *found) noexcept nogil:
    """How many moves in a row, from `first`, let the opponent win at once; -1 if unknown.

    The rules count them in one call. `found` is set to an upper bound on them all.
    """
    cdef double most
    if s.nodes + 2 * (f.count - first) > s.most_nodes:
        return -1
    cdef int run = s.rules.blunders(s.context, f.state, f.moves + first, f.count - first, &most)
    if ply_halted(s.context):
        return -1
    if run:
        s.nodes += 2 * run
        s.leaves += run
        found[0] = side * grade_at(s, side * most, f.level + 2)
    return run


cdef inline int skippable_blunders(
    Solver s, Frame *f, int first, int side, int goal, int *credit, int *best
) noexcept nogil:
    """As `count_blunders`, if that has been paying and they all fail. `best` takes their bound."""
    cdef int run, found = NO_GRADE
    if credit[0] <= 0 or not counts_blunders(s, f):
        return 0
    run = count_blunders(s, f, first, side, &found)
    if run <= 0 or found >= goal:
        credit[0] -= LOOK_REWARD
        return 0
    reward_look(credit)
    best[0] = max(best[0], found)
    return run


cdef inline bint look_for_escape(Solver s, Frame *f, int side, int goal, int *best) noexcept nogil:
    """Where `needs_only_escape`, looks for a move that is no blunder. Sets `best` if it knows."""
    cdef int found = NO_GRADE
    cdef int run = count_blunders(s, f, 0, side, &found)
    if run == f.count and found < goal:
        best[0] = found
        return True
    if not 0 <= run < f.count:
        return False
    s.rules.play(s.context, f.state, f.moves[run], f.child.state)
    if f.child.state.player != 1 - f.state.player:
        return False
    s.nodes += 1
    best[0] = worst_grade(s, side, f.level + 3)
    return True
