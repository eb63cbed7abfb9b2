# Setting an ordering, and trying it on positions that the search has met; see tuning.py.


def set_ordering(Solver s, ordering, evaluator, learnt):
    """The last two are the judges. Each is an `Evaluator`, or None."""
    s.weights = Weights(ordering.success, ordering.mobility.weight, ordering.hints, 0)
    s.weights.mobility_size = SIZE_SCALE * ordering.mobility.least_nodes
    s.evaluators = evaluator, learnt
    set_judge(s.judges, evaluator, ordering.evaluation)
    set_judge(s.judges + 1, learnt, ordering.learnt)


cdef int set_judge(Judge *judge, evaluator, term) except -1:
    judge.weight, judge.least_size = 0, SIZE_SCALE * term.least_nodes
    if evaluator is not None:
        judge.evaluator, judge.weight = <PlyEvaluator *><size_t>evaluator.address, term.weight
    return 0


def begin_sampling(Solver s, long long nodes):
    """From now on, the solver draws evenly from the subtrees of about this size."""
    s.sampled_nodes, s.offered = nodes, 0


def samples(Solver s):
    """For each: the position, its level and the question that was asked of it."""
    cdef size_t size = s.rules.state_size
    return [
        ((s.sample_states + at * size)[:size], s.sample_levels[at], s.sample_needs[at])
        for at in range(min(s.offered, <long long>SAMPLES))
    ]


def try_sample(Solver s, tuple sample, TranspositionTable table not None):
    """Searches it with an empty table, and learns nothing.

    Returns the looks at children, and the calls of each judge.
    """
    cdef bytes state = sample[0]
    cdef int level = sample[1], need = sample[2]
    cdef long long sampled_nodes = s.sampled_nodes
    cdef TranspositionTable own = s.table
    cdef PlyWord *log = s.log
    cdef Frame *f = follow(s, ())
    while f.level < level:
        f = f.child
    memcpy(f.state, <const char *>state, len(state))
    table.wipe()
    prepare_sizes(s, need)
    s.table, s.log, s.base, s.sampled_nodes, s.learns = table, NULL, NULL, 0, False
    s.looks = s.judges[0].calls = s.judges[1].calls = 0
    with nogil:
        if may_enter(s):
            prove(s, f, need, &f.look_credit)
    s.table, s.log, s.sampled_nodes, s.learns = own, log, sampled_nodes, True
    s.cursor.check()
    return s.looks, s.judges[0].calls, s.judges[1].calls
