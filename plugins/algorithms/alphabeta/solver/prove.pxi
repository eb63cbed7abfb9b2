# The solver's search: alpha-beta with a null window, to the end of the game.

cdef enum:
    # Each aid pays for itself only above subtrees of some size.
    HINTED_SIZE = 6 * SIZE_SCALE
    TABLED_SIZE = 14 * SIZE_SCALE
    SHARED_SIZE = 60 * SIZE_SCALE


cdef void offer_sample(Solver s, const Frame *f, int need) noexcept nogil:
    """Reservoir sampling."""
    if f.level == 0:
        return
    s.offered += 1
    cdef PlyWord slot = s.offered - 1 if s.offered <= SAMPLES else ply_mix(s.nodes) % s.offered
    if slot < SAMPLES:
        memcpy(s.sample_states + slot * s.rules.state_size, f.state, s.rules.state_size)
        s.sample_levels[slot], s.sample_needs[slot] = f.level, need


cdef inline int begin_ranking(
    Solver s, Frame *f, int side, int goal, bint tabled, int *best
) noexcept nogil:
    """Returns how many children's entries it sent for. `best` takes the dropped moves' bound."""
    cdef long long size = f.usual_size or MOST_SIZE
    cdef int entries = 0
    if counts_blunders(s, f) and f.child.look_credit > 0:
        drop_blunders(s, f, side, goal, best)
    if s.context.fault:
        return 0
    if tabled and size >= max(<int>CHILDREN_SIZE, CHILD_SIZE * f.count):
        entries = min(f.count, <int>MOST_CHILDREN)
    memset(s.sums, 0, f.count * sizeof(float))
    entries = look_at_children(s, f, side, entries, terms_for(s, f) & ~BY_LEARNT)
    add_experience(s, f)
    return entries


cdef int prove(Solver s, Frame *f, int need, int *credit) noexcept nogil:
    """A lower bound if that is at least `need`, and otherwise an upper bound below it."""
    cdef int side = 1 if f.state.player == 0 else -1
    cdef int goal = need if side > 0 else 1 - need  # from the mover's view, as `best` is
    cdef int best = NO_GRADE, bound = 0, prefetched = 0
    cdef long long began = s.nodes, size = f.usual_size or SHARED_SIZE
    # Where this level's last position had many moves, listing them costs more than a wait for
    # the table. Elsewhere the probe comes later, once its memory has had time to arrive.
    cdef bint probes_early = s.table.buckets and f.count > MANY_MOVES
    cdef bint probes_late = s.table.buckets and not probes_early and size >= TABLED_SIZE
    cdef bint tabled = probes_early or probes_late
    cdef GradeBounds known = GradeBounds(worst_grade(s, 1, 1), best_grade(s, 1, 1))
    cdef EntryHead head
    head.marks = head.depth = head.move = 0

    if s.lower_sum.count and f != s.base and is_out_of_reach(s, f, need, &bound):
        return bound
    if s.endgames != NULL and probe_endgames(s, f, need, &bound):
        return bound
    if f.level >= s.longest:
        s.endless = s.halted = True
    if probes_early:
        f.code = write_key(s, f, f.key)
        if probe_table(s, f, need, &head, &known, &bound):
            return bound
    if s.halted or not list_moves(s, f):
        return 0
    if counts_blunders(s, f) and needs_only_escape(s, f, side, goal):
        if look_for_escape(s, f, side, goal, &best):
            return side * best
    if look_ahead_on_credit(s, f, side, goal, credit, &best):
        if probes_early:
            store_entry(s, f, need, &head, &known, side * best, 1)
        return side * best

    if size < (HINTED_SIZE if s.has_order else TABLED_SIZE) and not tabled and f != s.base:
        best = prove_unranked(s, f, need, side, goal)
        return conclude(s, f, need, side, best, began, False, &head, &known)

    if probes_late:
        f.code = write_key(s, f, f.key)
        prefetch(s.table.bucket(f.code))
    cdef bint hinted = s.has_order and size >= HINTED_SIZE and f.count > 1
    best = NO_GRADE
    # The work on the moves' order fills the wait for memory.
    if s.weights.success and not s.context.fault:
        prefetched = begin_ranking(s, f, side, goal, tabled, &best)
    elif not s.context.fault:
        if tabled and size >= HINTED_CHILDREN_SIZE:
            prefetched = look_at_children(s, f, side, min(f.count, <int>MANY_MOVES), 0)
        if not s.context.fault:
            score_moves(s, f, 0, hinted, False)
    if s.context.fault:
        return 0
    if probes_late and probe_table(s, f, need, &head, &known, &bound):
        return bound
    if child_entry_cuts(s, f, prefetched, side, goal, s.weights.success and f != s.base, &best):
        return side * best
    if s.weights.success and not finish_ranking(s, f, side, hinted):
        return 0

    cdef bint shares = s.table.shared and tabled and size >= SHARED_SIZE
    cdef unsigned short hash_move = 0 if only_delays_a_loss(s, side, &known) else head.move
    best = prove_moves(s, f, need, side, goal, best, hash_move, hinted, shares)
    return conclude(s, f, need, side, best, began, tabled, &head, &known)


cdef inline int conclude(
    Solver s, Frame *f, int need, int side, int best, long long began, bint tabled,
    EntryHead *head, GradeBounds *known,
) noexcept nogil:
    """Keeps what the search of a position's moves has shown, and returns its bound."""
    cdef long long nodes = s.nodes - began, size = SIZE_SCALE * nodes
    if s.halted:
        s.halts[f.level].nodes = nodes
        return 0
    if s.sampled_nodes <= nodes < 2 * s.sampled_nodes:
        offer_sample(s, f, need)
    f.usual_size += (size - f.usual_size) // 32 if f.usual_size else size
    if size >= 4 * TABLED_SIZE and s.table.buckets and not tabled:  # It was larger than usual.
        f.code = write_key(s, f, f.key)
        tabled = True
    if tabled:
        if (side * best >= need) == (side > 0):
            head.move = fingerprint(f.best_move)
        store_entry(s, f, need, head, known, side * best, nodes)
    return side * best


cdef inline int prove_move(
    Solver s, Frame *f, PlyMove move, int need, int *credit
) noexcept nogil:
    """The bound after the move. It is void if the solver is then halted."""
    cdef int bound = 0
    s.rules.play(s.context, f.state, move, f.child.state)
    if not may_enter(s):
        return 0
    if f.child.state.player == PLY_OVER:
        bound = final_grade(s, f.child)
    else:
        bound = prove(s, f.child, need, credit)
    if s.context.fault:
        s.halted = True
    return bound


cdef inline void note_halt(Solver s, Frame *f, int current, int deferred, int best) noexcept nogil:
    s.halts[f.level] = Halt(current, deferred, best, 0)
    s.halted_levels = max(s.halted_levels, f.level + 1)


cdef inline int prove_unranked(Solver s, Frame *f, int need, int side, int goal) noexcept nogil:
    """As `prove_moves`, in the order of the list. Most subtrees are too small to repay more."""
    cdef int found, best = NO_GRADE, at = 0, blunders
    cdef int *credit = &f.child.look_credit
    while at < f.count and best < goal:
        blunders = skippable_blunders(s, f, at, side, goal, credit, &best)
        if blunders:
            at += blunders
            continue
        found = side * prove_move(s, f, f.moves[at], need, credit)
        if s.halted:
            note_halt(s, f, at, at + 1, best)
            break
        if found > best:
            best, f.best_move = found, f.moves[at]
        at += 1
    return best


cdef inline int prove_moves(
    Solver s, Frame *f, int need, int side, int goal, int best,
    unsigned short hash_move, bint hinted, bint shares,
) noexcept nogil:
    """Searches moves until one meets the goal. Returns `best` or a better bound, for the mover."""
    cdef int found, at = 0, blunders
    cdef int unordered = put_first(f, hash_move), deferred = f.count
    cdef int *credit = &f.child.look_credit
    cdef long long began = s.nodes, before
    while at < f.count and best < goal:
        if at >= unordered:
            deferred = pick_next_move(s, f, at, deferred, shares)
        if hinted:
            credit = s.look_credits + (ply_mix(f.priority[at] >> 32) & (LOOK_SLOTS - 1))
        blunders = skippable_blunders(s, f, at, side, goal, credit, &best)
        if blunders:
            memset(f.priority + at, 0, blunders * sizeof(long long))
            at = skip_moves(f, at, blunders, deferred)
            continue
        before = s.nodes
        if shares:
            mark_in_progress(s, f, f.moves[at], True)
        found = side * prove_move(s, f, f.moves[at], need, credit)
        if shares:
            mark_in_progress(s, f, f.moves[at], False)
        if s.halted:
            note_halt(s, f, at, deferred, best)
            return best
        if found > best:
            best, f.best_move = found, f.moves[at]
        f.priority[at] = s.nodes - before  # It is spent, and learning wants this.
        at += 1
    if s.weights.success and s.learns:
        update_rates(s, f, at, best >= goal, s.nodes - began)
        if best >= goal:
            learn_from_cut(s, f, at - 1)
    return best
