# Scores that only accumulate are left out of a key, so one entry serves a position whatever they
# are. Their sum for the first player is the `lead`, and an entry's head says which it was made for.
# Where they gain only what other numbers lose, what is left to win bounds the payoff too.


def set_scores(Solver s, list scores):
    """Each is (offset, width, low, weight)."""
    s.score_count = min(len(scores), <int>MOST_SCORES)
    for at, (offset, width, low, weight) in enumerate(scores[:s.score_count]):
        s.scores[at] = Score(offset, width, low, weight)


def set_sums(Solver s, list sums):
    """The lower bound and the upper, or neither. Each is a constant and a list of scores."""
    cdef Sum *total = &s.lower_sum
    for constant, parts in sums:
        if len(parts) > MOST_SUMMANDS:
            return
        total.constant, total.count = constant, len(parts)
        for at, (offset, width, low, weight) in enumerate(parts):
            total.parts[at] = Score(offset, width, low, weight)
        total = &s.upper_sum


cdef inline unsigned read_score(const Score *score, const PlyState *state) noexcept nogil:
    """Less its least value."""
    cdef const char *at = <const char *>state + score.offset
    if score.width == 1:
        return <unsigned char>((<const unsigned char *>at)[0] - score.low)
    return <unsigned short>((<const unsigned short *>at)[0] - score.low)


cdef inline void clear_scores(Solver s, PlyState *state) noexcept nogil:
    cdef int at
    for at in range(s.score_count):
        if s.scores[at].width == 1:
            (<char *>state + s.scores[at].offset)[0] = s.scores[at].low
        else:
            (<short *>(<char *>state + s.scores[at].offset))[0] = s.scores[at].low


cdef inline int lead_in(Solver s, const PlyState *state) noexcept nogil:
    cdef int at, lead = 0
    for at in range(s.score_count):
        lead += s.scores[at].weight * <int>read_score(s.scores + at, state)
    return lead


cdef void add_to_lead(Solver s, GradeBounds *known, int gain) noexcept nogil:
    """The distances are lost, since a winner who hurried may now be a loser who delays.

    A bound at an end of the payoffs' range may only repeat that range, which does not move.
    """
    cdef int lower = payoff_of(known.lower), upper = payoff_of(known.upper)
    lower = s.least_level if lower <= s.least_level else level_of(s, lower + gain)
    upper = s.most_level if upper >= s.most_level else level_of(s, upper + gain)
    known[0] = GradeBounds(least_grade(lower, 1), most_grade(upper, 1))


cdef inline GradeBounds within_reach(Solver s, const Frame *f) noexcept nogil:
    """Of an unfinished position after the root. Both sums have the same numbers in one order."""
    cdef int at, number, lower = s.lower_sum.constant, upper = s.upper_sum.constant
    for at in range(s.lower_sum.count):
        number = read_score(s.lower_sum.parts + at, f.state)
        lower += s.lower_sum.parts[at].weight * number
        upper += s.upper_sum.parts[at].weight * number
    return GradeBounds(
        least_grade(level_of(s, lower), f.level + 1), most_grade(level_of(s, upper), f.level + 1)
    )


cdef inline bint is_out_of_reach(Solver s, const Frame *f, int need, int *bound) noexcept nogil:
    """Whether too little is left to win to change the answer. Sets `bound` if so."""
    cdef GradeBounds reach = within_reach(s, f)
    bound[0] = reach.lower if reach.lower >= need else reach.upper
    return not reach.lower < need <= reach.upper
