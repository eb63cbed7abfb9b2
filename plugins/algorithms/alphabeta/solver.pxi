# The solver answers one question: played to the end, is the position's grade at least this?
#
# A grade is a whole payoff times GRADE, plus its haste. So a question can be "is it a win?" or
# "a win within nine moves?", and in the second no line is followed past the ninth.

cdef enum:
    GRADE = 65536
    NO_GRADE = -(1 << 30)  # below them all
    # A level's usual size is a running mean of its subtrees' nodes, times this.
    SIZE_SCALE = 64
    # The table and the hints pay for themselves only above subtrees of some size.
    TABLED_SIZE = 14 * SIZE_SCALE
    HINTED_SIZE = 4 * SIZE_SCALE
    CHILDREN_SIZE = 100 * SIZE_SCALE
    SHARED_SIZE = 60 * SIZE_SCALE
    MOST_CHILDREN = 16
    # A look for a win in one that succeeds pays for this many that do not.
    LOOK_REWARD = 16
    MOST_LOOK_CREDIT = 1024
    LOOK_SLOTS = 1024

cdef struct Bounds:
    int lower, upper

GRADES_TO_A_PAYOFF = GRADE


@cython.final
cdef class Solver(Worker):
    cdef Frame *base
    cdef PlyKey key
    cdef int *levels
    cdef PlyWord *child_keys
    cdef int least_payoff, most_payoff, least_level, most_level
    # How looks have fared after moves with each order hint, which often foretells them.
    cdef int look_credits[LOOK_SLOTS]

    def __init__(self, task, Table table not None, int least_payoff, list levels):
        """`levels` has, for each payoff from the least up, the payoff that it counts as."""
        Worker.__init__(self, task, table)
        self.base, self.least_payoff = self.root, least_payoff
        self.most_payoff = least_payoff + len(levels) - 1
        self.least_level, self.most_level = min(levels), max(levels)
        self.key = self.rules.symmetric_key if task.game.properties.symmetries else self.rules.key
        self.levels = <int *>malloc(len(levels) * sizeof(int))
        self.child_keys = <PlyWord *>malloc(8 * MOST_CHILDREN * self.rules.key_words)
        if self.levels == NULL or self.child_keys == NULL:
            raise MemoryError()
        for at, level in enumerate(levels):
            self.levels[at] = level

    def __dealloc__(self):
        free(self.levels)
        free(self.child_keys)

    def ask(self, int need, through=None):
        """A bound on the grade, on one side of `need` or the other, and a move; None if halted."""
        cdef int bound = 0
        self.restrict(through)
        with nogil:
            if may_enter(self):
                bound = prove(self, self.base, need, &self.base.look_credit)
        self.cursor.check()
        return None if self.halted else (bound, self.base.chosen)

    def advance(self, PlyMove move):
        """Later questions are about the position after this move. Returns who moves there."""
        self.restrict(None)
        if list_moves(self, self.base):
            self.rules.play(self.context, self.base.state, move, self.base.below.state)
            self.base = self.base.below
        self.cursor.check()
        return None if self.base.state.player == PLY_OVER else self.base.state.player


def grade_of(int payoff, int plies):
    return grade(payoff, plies)


cdef inline int grade(int payoff, int plies) noexcept nogil:
    return payoff * GRADE + ((payoff > 0) - (payoff < 0)) * (FAR - plies)


cdef inline int shifted(int bound, int plies) noexcept nogil:
    """The grade with its distance counted from a position this many moves further on."""
    return bound + ((bound > 0) - (bound < 0)) * plies


cdef inline int grade_at(Solver s, double paid, int plies) noexcept nogil:
    cdef int payoff = min(max(<int>paid, s.least_payoff), s.most_payoff)
    s.deepest = max(s.deepest, plies)
    return grade(s.levels[payoff - s.least_payoff], plies)


cdef inline int final_grade(Solver s, const Frame *f) noexcept nogil:
    cdef double paid[PLY_MAX_PLAYERS]
    s.rules.payoffs(s.context, f.state, paid)
    s.leaves += 1
    return grade_at(s, paid[0], f.level)


cdef inline int limit_of(Solver s, int side, int plies) noexcept nogil:
    """The best that a side can hope for, from its own view, if the game lasts this long."""
    return side * grade(s.most_level if side > 0 else s.least_level, plies)


cdef inline bint look_ahead(Solver s, Frame *f, int side, int goal, int *best) noexcept nogil:
    """Whether one move each is enough to answer, as when one of them wins. Sets `best` if so."""
    cdef int at, found, most = NO_GRADE
    cdef int hoped = limit_of(s, side, f.level + 2), feared = -limit_of(s, -side, f.level + 2)
    cdef PlyState *after = f.below.state
    for at in range(1, f.count):
        if f.moves[at] == f.killers[0]:
            f.moves[0], f.moves[at] = f.moves[at], f.moves[0]
    for at in range(f.count):
        s.rules.play(s.context, f.state, f.moves[at], after)
        if s.context.fault:
            return True
        if after.player == PLY_OVER:
            found = side * final_grade(s, f.below) if may_enter(s) else goal
        elif feared >= goal:
            found = feared
        elif hoped < goal:
            found = hoped
        else:
            most = goal
            continue
        if found >= goal:
            f.chosen = f.killers[0] = f.moves[at]
            best[0] = found
            return True
        if found > most:
            f.chosen, most = f.moves[at], found
    if most < goal:
        best[0] = most
    return most < goal


cdef inline int count_blunders(Solver s, Frame *f, int first, int side, int *found) noexcept nogil:
    """How many moves in a row lose at once, and a bound on them all; -1 if it cannot be told."""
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


cdef inline bint look_for_escape(Solver s, Frame *f, int side, int goal, int *best) noexcept nogil:
    """Answers, if it can, where it is enough not to lose to the next move. Sets `best` if so."""
    cdef int found = NO_GRADE, run = count_blunders(s, f, 0, side, &found)
    if run == f.count and found < goal:
        best[0] = found
        return True
    if not 0 <= run < f.count:
        return False
    s.rules.play(s.context, f.state, f.moves[run], f.below.state)
    if f.below.state.player != 1 - f.state.player:
        return False
    s.nodes += 1
    best[0] = -limit_of(s, -side, f.level + 3)
    return True


cdef inline bint is_known(
    Solver s, const Frame *f, int need, Head *head, Bounds *known, int *bound
) noexcept nogil:
    if not s.table.read(f.code, f.key, head, <PlyWord *>known) or f == s.base:
        return False
    cdef int lower = shifted(known.lower, -f.level), upper = shifted(known.upper, -f.level)
    if lower < need <= upper:
        return False
    bound[0] = lower if lower >= need else upper
    return True


cdef inline void remember(
    Solver s, const Frame *f, int need, Head *head, Bounds *known, int bound, long long nodes
) noexcept nogil:
    if s.halted or s.context.fault or f == s.base and s.restricted:
        return
    if bound >= need:
        known.lower = shifted(bound, f.level)
    else:
        known.upper = shifted(bound, f.level)
    head.worth = max(head.worth if head.marks else 0, bit_length(nodes))
    s.table.write(f.code, f.key, head, <PlyWord *>known)


cdef inline int fetch_children(Solver s, Frame *f, PlyWord *codes) noexcept nogil:
    """Sends for the table's entries of the first few children, so that the waits overlap."""
    cdef int at, count = min(f.count, <int>MOST_CHILDREN), words = s.rules.key_words
    for at in range(count):
        s.rules.play(s.context, f.state, f.moves[at], f.below.state)
        if s.context.fault:
            return 0
        s.key(s.context, f.below.state, s.child_keys + at * words)
        codes[at] = hash_of(s.child_keys + at * words, words)
        prefetch(s.table.bucket(codes[at]))
    return count


cdef inline bint child_is_known(
    Solver s, Frame *f, const PlyWord *codes, int count, int side, int goal, int *best
) noexcept nogil:
    """Whether the table already shows that one of those children meets the goal."""
    cdef int at, found
    cdef Head head
    cdef Bounds known
    for at in range(count):
        head.marks = 0
        if s.table.read(codes[at], s.child_keys + at * s.rules.key_words, &head, <PlyWord *>&known):
            found = side * shifted(known.lower if side > 0 else known.upper, -f.level - 1)
            if found >= goal:
                best[0], f.chosen = found, f.moves[at]
                return True
    return False


cdef int prove(Solver s, Frame *f, int need, int *credit) noexcept nogil:
    """A lower bound if that is at least `need`, and otherwise an upper bound below it."""
    cdef int side = 1 if f.state.player == 0 else -1
    cdef int goal = need if side > 0 else 1 - need
    cdef int best = NO_GRADE, found, at = 0, fresh, ahead, run, fetched = 0
    cdef PlyWord codes[MOST_CHILDREN]
    cdef long long began = s.nodes, leaves = s.leaves, size = f.usual_size or SHARED_SIZE
    # Where the last position had many moves, listing them costs more than a wait for the table.
    cdef bint is_wide = f.count > MOST_CHILDREN, is_base = f == s.base, hinted
    cdef bint skips = s.rules.blunders != NULL and not is_base
    cdef bint tabled = s.table.buckets and (is_wide or size >= TABLED_SIZE)
    cdef bint shares = s.table.shared and tabled and size >= SHARED_SIZE
    cdef Bounds known = Bounds(-limit_of(s, -1, 1), limit_of(s, 1, 1))
    cdef Head head
    cdef Frame *child
    cdef PlyMove move

    if f.level >= s.longest:
        s.endless = s.halted = True
    head.marks = head.depth = head.move = 0
    if tabled and is_wide:
        find_key(s, f, s.key)
        if is_known(s, f, need, &head, &known, &best):
            return best
    if s.halted or not list_moves(s, f):
        return 0
    if skips and -limit_of(s, -side, f.level + 2) < goal <= -limit_of(s, -side, f.level + 3):
        if look_for_escape(s, f, side, goal, &best):
            return side * best
    hinted = s.has_order and size >= HINTED_SIZE and f.count > 1
    if credit[0] >= -LOOK_REWARD or is_base or (
        limit_of(s, side, f.level + 2) < goal or -limit_of(s, -side, f.level + 2) >= goal
    ):
        if look_ahead(s, f, side, goal, &best):
            if s.leaves > leaves and best >= goal:
                credit[0] = min(credit[0] + LOOK_REWARD, MOST_LOOK_CREDIT)
            if tabled and is_wide:
                remember(s, f, need, &head, &known, side * best, 1)
            return side * best
        credit[0] = max(credit[0] - 1, -LOOK_REWARD - 1)
    elif s.nodes % 128 == 0:
        credit[0] = -LOOK_REWARD

    if tabled and not is_wide:
        find_key(s, f, s.key)
        prefetch(s.table.bucket(f.code))
    if tabled and size >= CHILDREN_SIZE:
        fetched = fetch_children(s, f, codes)
    # Weighing the moves fills the wait for memory.
    if not s.context.fault:
        weigh_moves(s, f, 0, hinted, not s.has_order)
    if s.context.fault:
        return 0
    if tabled and not is_wide and is_known(s, f, need, &head, &known, &best):
        return best
    if child_is_known(s, f, codes, fetched, side, goal, &best):
        return side * best

    child, fresh, ahead = f.below, f.count, bring_forward(f, head.move)
    while at < f.count:
        if at >= ahead:
            if shares and at:
                fresh = pick_free_move(s, f, at, fresh)
            else:
                pick_move(f, at, fresh)
        credit = &child.look_credit
        if hinted:
            credit = s.look_credits + (ply_mix(f.promise[at] >> 32) & (LOOK_SLOTS - 1))
        if skips and credit[0] > 0:
            run = count_blunders(s, f, at, side, &found)
            if run > 0 and found < goal:
                credit[0] = min(credit[0] + LOOK_REWARD, MOST_LOOK_CREDIT)
                best = max(best, found)
                at = pass_over(f, at, run, fresh)
                continue
            credit[0] -= LOOK_REWARD
        move = f.moves[at]
        at += 1
        s.rules.play(s.context, f.state, move, child.state)
        if not may_enter(s):
            return 0
        if child.state.player == PLY_OVER:
            found = side * final_grade(s, child)
        else:
            if shares:
                set_busy(s, f, move, True)
            found = side * prove(s, child, need, credit)
            if shares:
                set_busy(s, f, move, False)
        if s.halted or s.context.fault:
            s.halted = True
            return 0
        if found > best:
            best, f.chosen = found, move
        if found >= goal:
            head.move = fingerprint(move)
            if not s.has_order:
                reward(s, f, move, bit_length(s.nodes - began))
            break

    size = SIZE_SCALE * (s.nodes - began)
    f.usual_size += (size - f.usual_size) // 32 if f.usual_size else size
    best *= side
    if s.table.buckets and not tabled and size >= 4 * TABLED_SIZE:
        find_key(s, f, s.key)
        tabled = True
    if tabled:
        remember(s, f, need, &head, &known, best, s.nodes - began)
    return best
