# The solver's move ordering, which needs nothing but the rules. It never changes a value.
#
# A move's priority is a weighted sum of what is known of it, and tuning.py chooses the weights. An
# author's hint either leads, so that the sum only breaks its ties, or is one more term.

cdef enum:
    PRIORITY_GRAIN = 1 << 16
    ENDS_THE_GAME = 1000  # Such a move goes first, as its answer costs nothing.
    # A success rate begins as if from this much weight of tries, and remembers at most so much.
    PRIOR_TRIES = 8
    MOST_TRIES = 500
    # A set of terms has a bit for each judge, and one more.
    BY_LEARNT = 2
    BY_MOBILITY = 1 << JUDGES


cdef inline void update_rates(
    Solver s, const Frame *f, int tried, bint has_cut, long long nodes
) noexcept nogil:
    """How often a move cuts when it is tried. Counting cuts alone would favour common moves."""
    cdef Rate *rate
    cdef int at
    cdef float weight = bit_length(nodes), has_succeeded
    for at in range(tried):
        rate, has_succeeded = rate_of(s, f, f.moves[at]), has_cut and at == tried - 1
        rate.tries = min(rate.tries + weight, <float>MOST_TRIES)
        rate.success += (has_succeeded - rate.success) * weight / (rate.tries + <float>PRIOR_TRIES)


cdef inline void add_scaled(
    Solver s, const float *scores, int count, float weight, float *spread
) noexcept nogil:
    """Adds scores whose scale is unknown, in units of their usual spread among siblings."""
    cdef float mean = 0, deviation = 0
    cdef int at
    for at in range(count):
        mean += scores[at]
    mean /= count
    for at in range(count):
        deviation += abs(scores[at] - mean)
    deviation /= count
    if not 1e-30 < deviation < INFINITY:
        return
    # Steps of a fixed ratio follow the median, which a rare huge score does not move.
    spread[0] = spread[0] * (<float>1.02 if deviation > spread[0] else <float>0.98) or deviation
    weight /= sqrtf(spread[0] * deviation)
    for at in range(count):
        s.sums[at] += weight * (scores[at] - mean)


cdef inline float judged_score(Solver s, Judge *judge, const PlyState *state) noexcept nogil:
    cdef double score = 0
    if state.player != PLY_OVER:
        judge.evaluator.score(s.context, state, judge.evaluator.which, 0, &score)
    if s.context.fault > 0:  # Nobody asked for this evaluation, so its faults stop nothing.
        s.context.fault, judge.weight = 0, 0
    judge.calls += 1
    return score


cdef inline int terms_for(Solver s, const Frame *f) noexcept nogil:
    """Those that repay their cost here."""
    cdef long long size = f.usual_size or MOST_SIZE
    cdef int at, terms = 0
    if f.count < 2:
        return 0
    if s.weights.mobility != 0 and size >= s.weights.mobility_size * f.count:
        terms = BY_MOBILITY
    for at in range(JUDGES):
        if s.judges[at].weight != 0 and size >= s.judges[at].least_size * f.count:
            terms |= 1 << at
    return terms


cdef inline int look_at_children(
    Solver s, Frame *f, int side, int entries, int terms
) noexcept nogil:
    """Makes each move, and adds these terms to its sum.

    It also sends for the first so many children's entries, and returns how many; 0 after a fault.
    """
    cdef int at, which, count = f.count if terms else entries
    cdef PlyState *after = f.child.state
    cdef Judge *judge
    s.looks += count * (2 if terms & BY_MOBILITY else 1) + entries
    for at in range(count):
        s.rules.play(s.context, f.state, f.moves[at], after)
        if s.context.fault:
            return 0
        if at < entries:
            send_for_child(s, f, at)
        if terms and after.player == PLY_OVER:
            s.sums[at] += ENDS_THE_GAME
        elif terms & BY_MOBILITY and after.player != f.state.player:
            s.sums[at] -= s.weights.mobility * log2_of(s.rules.perft(s.context, after, 1))
            if s.context.fault:
                return 0
        for which in range(JUDGES):
            if terms >> which & 1:
                judge = s.judges + which
                judge.scores[at] = side * judged_score(s, judge, after)
    for which in range(JUDGES):
        if terms >> which & 1:
            judge = s.judges + which
            add_scaled(s, judge.scores, f.count, judge.weight, &judge.spread)
    return 0 if s.context.fault else entries


cdef inline void add_experience(Solver s, const Frame *f) noexcept nogil:
    """Adds the success rates and the patterns to the sums."""
    cdef int at
    cdef Rate *rate
    find_rows(s, f)
    for at in range(f.count):
        rate = rate_of(s, f, f.moves[at])
        s.sums[at] += s.weights.success * rate.success + pattern_score(s, f, rate)


cdef inline bint finish_ranking(Solver s, Frame *f, int side, bint hinted) noexcept nogil:
    """Adds the costliest terms for the moves left, and sets the priorities. False after a fault."""
    cdef int at
    if terms_for(s, f) & BY_LEARNT:
        look_at_children(s, f, side, 0, BY_LEARNT)
    if s.context.fault:
        return False
    if hinted:
        s.rules.hints(s.context, f.state, f.moves, f.count, s.hints)
    if hinted and s.weights.hints:
        for at in range(f.count):
            s.judges[0].scores[at] = s.hints[at].order
        add_scaled(s, s.judges[0].scores, f.count, s.weights.hints, &s.hint_spread)
    for at in range(f.count):
        f.priority[at] = (<long long>1 << 31) + <long long>(PRIORITY_GRAIN * s.sums[at])
    for at in range(f.count if hinted and not s.weights.hints else 0):
        f.priority[at] += ordered(s.hints[at].order) & ~<long long>0xffffffffULL
    return not s.context.fault
