# The options that guess. Each can change the value at a depth, and none can make it sure.

cdef enum:
    MOST_NOISY_MOVES = 10  # in a row, past the horizon
    FUTILE_DEPTH = 6
    COUNTED_DEPTH = 4  # Up to this depth, only the first few quiet moves are tried.
    UNGUIDED_DEPTH = 4  # From this depth, a position with no move in the table is reduced.
    # With few moves, having to make one may be what hurts, and a pass would hide that.
    FEWEST_MOVES_TO_PASS = 14


cdef inline bint is_forced(Search s, const Frame *f) noexcept nogil:
    """Whether the rules would refuse the position after a pass, as they do a king left in check."""
    return s.passing and not s.rules.pass_turn(s.context, f.state, NULL)


cdef inline bint is_race(Search s, Rank low, Rank high) noexcept nogil:
    """Whether a win is in hand, so that the question is how soon. Quiet moves often settle it."""
    return s.decisive <= number_of(low) < INFINITY or -INFINITY < number_of(high) <= -s.decisive


cdef inline int adjusted(
    Search s, const Frame *f, int depth, bint forced, bint guided
) noexcept nogil:
    if forced and depth > 0 and f.level < 2 * s.horizon:
        depth += 1
    return depth - (s.reductions and depth >= UNGUIDED_DEPTH and f.level > 0 and not guided)


cdef inline int reduction(Search s, const Frame *f, int at, int depth) noexcept nogil:
    """How much less deeply to search the move at this place, at first."""
    if not s.reductions or depth < 2 or at < 2 or f.promise[at] & NOISY:
        return 0
    return min(depth - 1, <int>(0.6 + log(depth + 1) * log(at + 1) / 2.2) - f.on_line)


cdef inline double lead_over(Search s, Rank value, bint joins, Rank goal) noexcept nogil:
    """How far the mover's value is past a goal; 0 if the goal is a win or a loss."""
    cdef double number = number_of(goal)
    if fabs(number) >= s.decisive:
        return 0
    return number_of(value) - number if joins else number - number_of(value)


cdef inline int worth_trying(Search s, int depth, double lead) noexcept nogil:
    """The place from which quiet moves are left out; 0 for none."""
    if not s.futility or depth > FUTILE_DEPTH:
        return 0
    if -lead >= s.futility * (depth + 0.5):
        return 1
    return 4 + depth * depth if s.reductions and depth <= COUNTED_DEPTH else 0


cdef inline bint holds_after_a_pass(
    Search s, Frame *f, int depth, Rank alpha, bint joins, double lead, Rank *value
) noexcept nogil:
    """Whether the mover stays past a null window even if the other player moves instead."""
    if not s.passing or s.tracing or depth < 2 or f.count < FEWEST_MOVES_TO_PASS or f.above.passed:
        return False
    cdef Frame *child = f.below
    cdef int saved = 3 + depth // 4 + (<int>min(2.0, lead / (2 * s.futility)) if s.futility else 0)
    cdef Rank found = alpha
    s.rules.pass_turn(s.context, f.state, child.state)
    if not s.context.fault:
        child.on_line, child.probing, f.passed = False, False, True
        found = visit[Rank](s, child, max(depth - saved, 0), alpha, alpha + 1)
        f.passed = False
    if s.context.fault > 0:
        # Play need not reach these positions, so the rules need not cope with them.
        s.context.fault, s.halted = 0, False
        return False
    if s.halted or (found > alpha) != joins:
        return False
    if not haste_of(found):  # An end that follows a pass is no real one.
        value[0] = found
    return True


cdef inline bint has_noisy_move(const Frame *f, int first) noexcept nogil:
    cdef long long marks = 0
    cdef int at
    for at in range(first, f.count):
        marks |= f.promise[at]
    return marks & NOISY


cdef inline void keep_noisy_moves(Search s, Frame *f) noexcept nogil:
    cdef int at, kept = 0
    weigh_moves(s, f, 0, True, False)
    for at in range(f.count):
        if f.promise[at] & NOISY:
            swap_moves(f, kept, at)
            kept += 1
    f.count = kept
