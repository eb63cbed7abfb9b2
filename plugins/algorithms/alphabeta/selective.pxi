# The options that guess. Each can change the value at a depth, and none can make it sure.
# The constants were chosen by self-play.

cdef enum:
    MOST_NOISY_MOVES = 10  # in a row, past the horizon
    FUTILE_DEPTH = 6
    COUNTED_DEPTH = 4  # Up to this depth, only the first few quiet moves are tried.
    FEWEST_COUNTED = 6
    UNGUIDED_DEPTH = 4  # From this depth, a position with no move in the table is reduced.
    # With few moves, having to make one may be what hurts, and a pass would hide that.
    FEWEST_MOVES_TO_PASS = 14

cdef float LOGARITHMS[64]
LOGARITHMS[:] = [log(max(number, 1)) for number in range(64)]

# What a position promises before any of its moves is tried.
cdef struct Outlook:
    bint forced
    bint improving  # The mover stands better than at their last turn.
    bint futile  # No quiet move will reach the window.
    int tried  # the place from which quiet moves are left out; 0 for none
    double estimate
    double lead  # how far the mover is past a null window


cdef inline bint is_forced(Search s, const Frame *f) noexcept nogil:
    """Whether the rules would refuse the position after a pass, as they do a king left in check."""
    if not s.passing:
        return False
    cdef bint allowed = s.rules.pass_turn(s.context, f.state, NULL)
    return not forgives_a_fault(s) and not allowed


cdef inline bint forgives_a_fault(Search s) noexcept nogil:
    """Play need not reach the positions after a pass, so the rules need not cope with them."""
    if s.context.fault <= 0:
        return False
    s.context.fault, s.halted = 0, False
    return True


cdef inline bint is_race(Search s, Rank low, Rank high) noexcept nogil:
    """Whether a win is in hand, so that the question is how soon. Quiet moves often settle it."""
    return s.has_seen_a_win and (
        s.decisive <= number_of(low) < INFINITY or -INFINITY < number_of(high) <= -s.decisive
    )


cdef inline bint is_unguided(
    Search s, const Frame *f, int depth, unsigned short first
) noexcept nogil:
    return s.reductions and depth >= UNGUIDED_DEPTH and f.level and s.table.buckets and not first


cdef inline Rank stand(Search s, Frame *f, double number) noexcept nogil:
    """Makes the position a leaf, with a score that is already known."""
    s.leaves += 1
    s.deepest, f.sure = max(s.deepest, <int>(f.state.ply - s.root.state.ply)), 0
    return rank_of(number, 0)


cdef inline void size_up(
    Search s, Frame *f, int depth, Rank alpha, Rank beta, Outlook *outlook
) noexcept nogil:
    if outlook.forced:
        return
    cdef double sign = 1 if maximises(s, f) else -1, number = f.standing
    cdef const Frame *before = f.above.above if f.level >= 2 else NULL
    outlook.improving = (
        before == NULL
        or before.state.player != f.state.player
        or not sign * number <= sign * before.standing
    )
    if fabs(f.at_least) < s.decisive:
        number = max(number, f.at_least)
    if fabs(f.at_most) < s.decisive:
        number = min(number, f.at_most)
    outlook.estimate = number
    cdef double goal = number_of(beta if sign > 0 else alpha)
    if beta == alpha + 1 and not is_race(s, alpha, beta):
        outlook.lead = sign * (number - goal) if fabs(goal) < s.decisive else 0
        if s.futility and depth <= FUTILE_DEPTH:
            outlook.futile = -outlook.lead >= s.futility * (depth + 0.5)
            if s.reductions and depth <= COUNTED_DEPTH:
                outlook.tried = FEWEST_COUNTED + depth * depth


cdef inline bint is_out_of_reach(Search s, int depth, const Outlook *outlook) noexcept nogil:
    """Whether the mover is too far ahead to be caught in the moves that are left."""
    return s.futility and depth <= FUTILE_DEPTH and (
        outlook.lead >= 0.65 * s.futility * (depth - 0.5 * outlook.improving)
    )


cdef inline bint holds_after_a_pass(
    Search s, Frame *f, int depth, Rank alpha, const Outlook *outlook, Rank *value
) noexcept nogil:
    """Whether the mover stays past a null window even if the other player moves instead."""
    if not s.passing or s.tracing or depth < 2 or f.count < FEWEST_MOVES_TO_PASS or f.above.passed:
        return False
    cdef Frame *child = f.below
    cdef double margins = outlook.lead / s.futility if s.futility else 0
    cdef int saved = 3 + depth // 4 + <int>min(2.0, margins / 2)
    cdef Rank found = alpha
    s.rules.pass_turn(s.context, f.state, child.state)
    if not s.context.fault:
        child.on_line, child.probing, child.expects_cut, f.passed = False, False, False, True
        lay_trail(f, 0)
        found = visit[Rank](s, child, max(depth - saved, 0), alpha, alpha + 1)
        f.passed = False
    if forgives_a_fault(s) or s.halted or (found > alpha) != maximises(s, f):
        return False
    # An end that follows a pass is no real one.
    value[0], f.sure = rank_of(outlook.estimate, 0) if haste_of(found) else found, 0
    return True


cdef inline void weigh_by_merit(Search s, Frame *f, int first) noexcept nogil:
    """Where `hint order` leaves many moves at 0, it singles out the others as urgent or poor."""
    cdef int at, order, merit, unmarked = 0
    weigh_moves(s, f, first, s.needs_noise or s.has_order, False)
    for at in range(first, f.count):
        unmarked += f.promise[at] >> 32 == 0
    cdef bint singles_out = 3 * unmarked >= f.count - first
    for at in range(first, f.count):
        order = f.promise[at] >> 32
        merit = merit_of(s.experience, f, tag_of(s, f, f.moves[at])) + 3 * MOST_MERIT
        f.promise[at] += (merit << FLAG_BITS) + as_killer(f, f.moves[at])
        f.promise[at] += singles_out * (URGENT * (order > 0) + POOR * (order < 0))


cdef inline void keep_moves(Frame *f, int first, int flags) noexcept nogil:
    """Drops the moves from `first` on that have none of these flags."""
    cdef int at, kept = first
    for at in range(first, f.count):
        f.moves[kept], f.promise[kept] = f.moves[at], f.promise[at]
        kept += f.promise[at] & flags != 0
    f.count = kept


cdef inline bint is_left_out(Search s, const Frame *f, int at, int tried, Rank best) noexcept nogil:
    """Nothing is, until some move is known not to lose."""
    return (
        (at >= tried or at > 0 and f.promise[at] & POOR)
        and not f.promise[at] & (NOISY | URGENT)
        and fabs(number_of(best)) < s.decisive
    )


cdef inline bint must_go_on(const Frame *f, int first) noexcept nogil:
    cdef long long flags = 0
    cdef int at
    for at in range(first, f.count):
        flags |= f.promise[at]
    return flags & (NOISY | URGENT)


cdef inline int reduction(
    Search s, const Frame *f, int at, int depth, const Outlook *outlook
) noexcept nogil:
    """How much less deeply to search the move at this place, at first."""
    cdef long long promise = f.promise[at]
    if not s.reductions or outlook.forced or depth < 2 or at < 2 or promise & NOISY:
        return 0
    cdef double merit = <double>((promise & SECOND_KILLER - 1) >> FLAG_BITS) / MOST_MERIT - 3
    cdef double saved = 1 + LOGARITHMS[min(depth + 1, 63)] * LOGARITHMS[min(at + 1, 63)] / 2.2
    saved += f.expects_cut + (promise & POOR != 0) + 0.3 * (not outlook.improving)
    saved -= f.on_line + merit + 0.5 * (promise & (FIRST_KILLER | SECOND_KILLER) != 0)
    return max(0, min(depth - 1, <int>saved))


cdef inline void learn_from_cut(Search s, Frame *f, int cutting, int depth) noexcept nogil:
    """Credits a quiet move, and blames the quiet ones that were tried before it."""
    cdef int at
    if cutting == 0 and s.needs_noise:  # The table's move is tried before any hint is read.
        s.rules.hints(s.context, f.state, f.moves, 1, s.hints)
        if s.hints.noisy:
            return
    make_killer(f, f.moves[cutting])
    judge(s.experience, f, tag_of(s, f, f.moves[cutting]), depth)
    for at in range(cutting):
        if f.promise[at] & (NOISY | TRIED) == TRIED:
            judge(s.experience, f, tag_of(s, f, f.moves[at]), -depth)


cdef inline void credit_last_move(Search s, const Frame *f, int depth) noexcept nogil:
    """For a position whose mover found no answer to it."""
    cdef const Frame *before = f.above
    if f.level and before.is_trying_quiet and not before.passed:
        judge(s.experience, before, tag_of(s, before, before.chosen), depth)
