# What a model makes of a position, and of the moves from it.
#
# A position is read as its mover sees it, through that seat's view. Values here lie between -1
# and 1, unless the model is `linear`; `centre + scale * value` is the payoff.

cdef enum:
    # Which prior, in the order of `model.Prior`.
    NO_PRIOR = 0
    BY_VALUE = 1
    BY_ROUTE = 2
    BY_PLAY = 3
    LEVELS = 24
    SPARE_MOVES = 8192
    MOST_ROLLS = 2  # in a row, averaged at the horizon
    MOST_LEAD = 31

# A prior's logarithm for each unit of a move's sum.
cdef double SHARPNESS = 6

cdef struct View:
    const int *slot  # where each slot goes
    const int *symbol  # 256 for each way to relabel: not at all, as an occupant, as a seat

cdef struct Model:
    const Reading *reading
    const Shape *shape
    float *weights
    View view[PLY_MAX_PLAYERS]
    const int *relabelling  # of each slot
    const int *block  # by mover, then by output
    int outputs  # 1 if the mover's value gives everyone's
    bint linear, by_sign, afterstates, has_chance
    double centre, scale
    int ending  # the end rule that gives the score so far; 0 for none
    double lead_step, mobility
    int prior
    const int *piece_values  # by symbol, in hundredths

cdef struct Tracker:
    Sum total
    PlyWord *seen  # the bytes that the sum is up to date with
    bint is_ready

cdef struct Thinker:
    const Model *model
    const PlyRules *rules
    PlyContext *context
    Tracker *trackers
    char *states
    PlyState *spare
    PlyMove *moves
    double *numbers
    Route *routes
    int level, listed, room
    long long nodes, most_nodes
    # For self-play alone:
    int most_moves
    bint breaks_ties


cdef size_t place_thinker(
    const Model *model, const PlyRules *rules, PlyContext *context, char *memory, bint lists
) noexcept nogil:
    """Lays a thinker out in zeroed memory. With no memory, it only returns the size."""
    cdef char *end = memory
    cdef Thinker t
    cdef Tracker tracker
    cdef int at, count = rules.players * model.outputs
    memset(&t, 0, sizeof(t))
    memset(&tracker, 0, sizeof(tracker))
    carve(&end, sizeof(Thinker))
    t.model, t.rules, t.context = model, rules, context
    t.room = rules.max_moves + SPARE_MOVES if lists or model.has_chance else 0
    t.most_nodes, t.most_moves = 1LL << 62, rules.max_moves
    t.trackers = <Tracker *>carve(&end, count * sizeof(Tracker))
    for at in range(count):
        place_sum(model.shape, &tracker.total, &end)
        tracker.seen = <PlyWord *>carve(&end, model.reading.size)
        tracker.total.weights = model.weights + <size_t>model.block[at] * model.shape.block_size
        if memory != NULL:
            t.trackers[at] = tracker
    t.states = <char *>carve(&end, LEVELS * rules.state_size)
    t.spare = <PlyState *>carve(&end, rules.state_size)
    t.routes = <Route *>carve(&end, (model.prior == BY_ROUTE) * sizeof(Route) << ROUTE_BITS)
    t.moves = <PlyMove *>carve(&end, t.room * sizeof(PlyMove))
    t.numbers = <double *>carve(&end, t.room * sizeof(double))
    if memory != NULL:
        (<Thinker *>memory)[0] = t
    return end - memory


cdef inline void forget_sums(Thinker *t) noexcept nogil:
    cdef int at
    for at in range(t.rules.players * t.model.outputs):
        t.trackers[at].is_ready = False


cdef inline void show_slot(
    const Model *m, const View *view, Sum *total, const PlyState *state, int slot
) noexcept nogil:
    cdef int symbol = view.symbol[m.relabelling[slot] + read_slot(m.reading, state, slot)]
    set_symbol(m.shape, total, view.slot[slot], symbol)


cdef inline Sum *tracked(Thinker *t, const PlyState *state, int seat, double *base) noexcept nogil:
    """The sum for a seat, brought up to date. `base` gets what is added to it as it is."""
    cdef const Model *m = t.model
    cdef const Reading *r = m.reading
    cdef const View *view = m.view + state.mover
    cdef Tracker *tracker = t.trackers + state.mover * m.outputs
    if m.outputs > 1:
        tracker += (seat - state.mover + m.outputs) % m.outputs
    cdef Sum *total = &tracker.total
    cdef PlyWord left
    cdef int at, slot, last = -1, first = sizeof(PlyState) // 8
    cdef double lead = 0
    if not tracker.is_ready:
        clear_sum(m.shape, total)
        for slot in range(r.slots):
            show_slot(m, view, total, state, slot)
        memcpy(tracker.seen, state, r.size)
        tracker.is_ready = True
    for at in range(first, r.size // 8):
        left = tracker.seen[at] ^ (<const PlyWord *>state)[at]
        tracker.seen[at] ^= left
        while left:
            slot, left = r.slot_of_bit[64 * at + __builtin_ctzll(left)], left & (left - 1)
            if slot != last and slot >= 0:
                show_slot(m, view, total, state, slot)
            last = slot
    # Three slots follow those that are read: the kind of turn, the lead and the deficit.
    at = 1 + 4 * state.mover + 2 * (state.player == PLY_CHANCE) + (state.pending != 0)
    set_symbol(m.shape, total, r.slots, at)
    base[0] = 0
    if m.ending:
        lead = score_so_far(t.rules, t.context, state, t.spare, m.ending, seat)
        if m.linear:
            base[0] = lead / m.lead_step
        else:
            at = <int>min(fabs(lead) / m.lead_step + 0.5, <double>MOST_LEAD)
            set_symbol(m.shape, total, r.slots + 1, at if lead > 0 else 0)
            set_symbol(m.shape, total, r.slots + 2, at if lead < 0 else 0)
    return total


cdef double mobility_lead(Thinker *t, const PlyState *state) noexcept nogil:
    """The mover's moves, less those that the opponent would have."""
    cdef const PlyRules *rules = t.rules
    cdef double lead = 0
    if t.context.fault or state.pending or rules.pass_turn == NULL:
        return 0
    if rules.pass_turn(t.context, state, t.spare) and t.spare.player >= 0:
        lead = <double>rules.perft(t.context, state, 1) - rules.perft(t.context, t.spare, 1)
    return 0 if forgives_a_fault(t.context) else lead


cdef double sum_for(Thinker *t, const PlyState *state, int seat) noexcept nogil:
    cdef const Model *m = t.model
    cdef double base, value
    cdef int reader = seat if m.outputs > 1 else state.mover
    value = read_sum(m.shape, tracked(t, state, reader, &base))
    value += base
    if m.mobility:
        value += m.mobility * mobility_lead(t, state)
    return value if reader == seat else -value


cdef inline double squash(const Model *m, double total) noexcept nogil:
    return total if m.linear else 1 - 2 / (expf(2 * total) + 1.0)


cdef inline double final_value(Thinker *t, const PlyState *state, int seat) noexcept nogil:
    cdef double paid = 0
    t.rules.evaluate(t.context, state, PLY_PAYOFFS, seat, &paid)
    return (paid > 0) - (paid < 0) if t.model.by_sign else (paid - t.model.centre) / t.model.scale


cdef inline bint is_modelled(const Model *m, const PlyState *state) noexcept nogil:
    """Whether the model values this position itself, or leaves it to those that follow.

    Where every move is followed by chance, it values only those afterstates. Elsewhere it values
    all but a roll within a move, which may look just like the position before it.
    """
    if m.afterstates:
        return state.player == PLY_CHANCE
    return not (m.has_chance and state.player == PLY_CHANCE and state.pending)


cdef inline bint is_spent(const Thinker *t) noexcept nogil:
    return t.nodes > t.most_nodes or t.context.fault


cdef double value_of(
    Thinker *t, const PlyState *state, int seat, int depth, int rolls
) noexcept nogil:
    """Expectimax over `depth` moves, in which each player makes the move that looks best."""
    cdef PlyMove move = 0
    cdef double value
    t.nodes += 1
    if state.player == PLY_OVER:
        return final_value(t, state, seat)
    if depth == 0 and (is_modelled(t.model, state) or rolls >= MOST_ROLLS) or (
        t.level >= LEVELS - 2 or t.listed + t.rules.max_moves > t.room
    ):
        return squash(t.model, sum_for(t, state, seat))
    if depth and (is_spent(t) or ply_halted(t.context)):
        t.most_nodes = -1
        return 0
    if state.player == PLY_CHANCE:
        return expected_value(t, state, seat, depth, rolls)
    value = best_move(t, state, max(depth, 1), 1, &move)
    if seat == state.player or t.model.outputs == 1 or t.context.fault:
        return value if seat == state.player else -value
    return value_after(t, state, move, seat, max(depth - 1, 0), 0)


cdef inline double value_after(
    Thinker *t, const PlyState *state, PlyMove move, int seat, int depth, int rolls
) noexcept nogil:
    cdef PlyState *child = <PlyState *>(t.states + t.level * t.rules.state_size)
    t.rules.play(t.context, state, move, child)
    t.level += 1
    cdef double value = value_of(t, child, seat, depth, rolls)
    t.level -= 1
    return value


cdef double expected_value(
    Thinker *t, const PlyState *state, int seat, int depth, int rolls
) noexcept nogil:
    cdef PlyMove *moves = t.moves + t.listed
    cdef double *weights = t.numbers + t.listed
    cdef double total = 0, weight = 0
    cdef int at, count = t.rules.moves(t.context, state, moves)
    t.rules.weights(t.context, state, moves, count, weights)
    t.listed += count
    for at in range(count):
        total += weights[at] * value_after(t, state, moves[at], seat, depth, rolls + 1)
        weight += weights[at]
    t.listed -= count
    return total / weight if weight else 0


cdef double best_move(
    Thinker *t, const PlyState *state, int depth, int width, PlyMove *chosen
) noexcept nogil:
    """Its value for the mover. Only the `width` moves that look best are searched deeper."""
    cdef PlyMove *moves = t.moves + t.listed
    cdef double *values = t.numbers + t.listed
    cdef int at, other, best, count = t.rules.moves(t.context, state, moves)
    cdef double value, most = -INFINITY
    if count > t.most_moves:
        for at in range(t.most_moves):
            other = at + ply_below(&t.context.random, count - at)
            moves[at], moves[other] = moves[other], moves[at]
        count = t.most_moves
    t.listed += count
    for at in range(count):
        values[at] = value_after(t, state, moves[at], state.player, 0, 0)
        if t.breaks_ties:
            values[at] += 1e-9 * uniform(t.context)
    for at in range(min(count, width if depth > 1 else 1)):
        best = at
        for other in range(at + 1, count):
            best = other if values[other] > values[best] else best
        moves[at], moves[best], values[at], values[best] = (
            moves[best], moves[at], values[best], values[at]
        )
        value = values[at]
        if depth > 1:
            value = value_after(t, state, moves[at], state.player, depth - 1, 0)
        if at == 0 or value > most:
            most, chosen[0] = value, moves[at]
    t.listed -= count
    return most if count else 0


cdef inline Thinker *thinker_of(const PlyCall *call) noexcept nogil:
    if (<Thinker *>call.memory).model == NULL:
        place_thinker(<Model *>call.data, call.rules, call.context, <char *>call.memory, False)
    return <Thinker *>call.memory


cdef double estimate(const PlyCall *call, const PlyState *state, int seat) noexcept nogil:
    cdef Thinker *t = thinker_of(call)
    return t.model.centre + t.model.scale * value_of(t, state, seat, 0, 0)


cdef void order_by_value(
    const PlyCall *call, const PlyState *state, const PlyMove *moves, int count, PlyHint *hints
) noexcept nogil:
    cdef Thinker *t = thinker_of(call)
    cdef PlyState *child = <PlyState *>t.states
    cdef double value
    cdef int at
    t.level = 1
    for at in range(count):
        t.rules.play(t.context, state, moves[at], child)
        if child.player != PLY_OVER and is_modelled(t.model, child):
            value = sum_for(t, child, state.player)
        else:
            value = value_of(t, child, state.player, 0, 0)
            if not t.model.linear:
                value = 0.5 * log((1.0001 + min(max(value, -1), 1)) / (1.0001 - min(value, 1)))
        hints[at].order = SHARPNESS * value
    t.level = 0


cdef void order_captures(
    const PlyCall *call, const PlyState *state, const PlyMove *moves, int count, PlyHint *hints
) noexcept nogil:
    """The most valuable victim first, and then the least valuable attacker."""
    cdef Thinker *t = thinker_of(call)
    cdef const Reading *r = t.model.reading
    cdef const int *worth = t.model.piece_values
    cdef const Route *route
    cdef int at, victim, attacker, gain
    for at in range(count):
        if t.model.prior == BY_ROUTE:
            route = route_of(r, t.rules, t.context, state, moves[at], t.spare, t.routes)
            victim, attacker = victim_on(r, state, route), route.start
        else:
            t.rules.play(t.context, state, moves[at], t.spare)
            victim, attacker = victim_of(r, state, t.spare), -1
        if victim >= 0:
            gain = 8 * worth[read_slot(r, state, victim)]
            gain -= worth[read_slot(r, state, attacker)] if attacker >= 0 else 0
            hints[at].order, hints[at].noisy = 1 + max(gain, -700) / 800.0, True


@cython.final
cdef class Judge(Owner):
    """A model at work on one game's states. `design` is a `design.Design`."""

    cdef Model model
    cdef PlyHeuristic heuristic
    cdef readonly Reader reader
    cdef readonly Weights weights

    def __init__(self, cursor, slots, design, Reader reader, Weights weights, int prior):
        cdef Model *m = &self.model
        cdef const PlyRules *rules = root_of(cursor).rules
        self.reader, self.weights = reader, weights
        m.reading, m.shape, m.weights = &reader.reading, &weights.shape, weights.values
        for seat, view in enumerate(design.views):
            m.view[seat].slot = self.integers(slots.images(view.cells, view.shift))
            m.view[seat].symbol = self.integers(slots.relabellings(view.shift))
        m.relabelling = self.integers([256 * slot.relabelling for slot in slots.read])
        m.outputs, m.block = design.outputs, self.integers(design.blocks)
        m.linear, m.by_sign, m.afterstates = design.linear, design.by_sign, design.afterstates
        m.centre, m.scale, m.has_chance = design.centre, design.scale, design.has_chance
        m.ending, m.lead_step, m.mobility = design.ending, design.lead_step, design.mobility
        m.prior, m.piece_values = prior, self.integers([*design.piece_values, *[0] * MOST_KINDS])
        self.heuristic.data, self.heuristic.estimate = m, estimate
        self.heuristic.memory_size = place_thinker(m, rules, NULL, NULL, False)
        if prior != NO_PRIOR:
            self.heuristic.prior = order_by_value if prior == BY_VALUE else order_captures

    @property
    def address(self):
        return <size_t>&self.heuristic

    cdef Thinker *new_thinker(self, Owner owner, const PlyRoot *root) except NULL:
        cdef size_t size = place_thinker(&self.model, root.rules, NULL, NULL, True)
        cdef char *memory = <char *>owner.take(1, size)
        place_thinker(&self.model, root.rules, root.context, memory, True)
        return <Thinker *>memory

    def look_ahead(self, cursor, int depth, int width, long long most_nodes):
        """The best move, the first player's value and the nodes; no move if it was cut short.

        A depth of 1 is always finished.
        """
        cdef const PlyRoot *root = root_of(cursor)
        cdef Owner memory = Owner()
        cdef Thinker *t = self.new_thinker(memory, root)
        cdef PlyMove move = 0
        cdef double value
        t.most_nodes = most_nodes
        with nogil:
            value = best_move(t, root.state, depth, width, &move)
            if root.state.player and self.model.outputs == 1:
                value = -value
            elif root.state.player and not root.context.fault:
                value = value_after(t, root.state, move, 0, depth - 1, 0)
        cursor.check()
        payoff = self.model.centre + self.model.scale * value
        return None if t.most_nodes < 0 else move, payoff, t.nodes
