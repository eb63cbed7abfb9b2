# The domain's operations for each kind of value, and the scoring of leaves.

cdef enum:
    MOST_LIFT_WORDS = 1 << 21


cdef inline int words_in(Search s, Value _value) noexcept nogil:
    if Value is Wide:
        return s.words
    else:
        return 1 + (Value is Rank)


cdef inline Value combine(Search s, bint joins, Value a, Value b) noexcept nogil:
    cdef int at
    if Value is Rank:
        return a if (a > b) == joins else b
    else:
        if s.native != NULL:
            (s.native.join if joins else s.native.meet)(s.native, a.words, b.words, a.words)
        else:
            for at in range(words_in(s, a)):
                a.words[at] = a.words[at] | b.words[at] if joins else a.words[at] & b.words[at]
        return a


cdef inline bint leq(Search s, Value a, Value b) noexcept nogil:
    cdef int at
    if Value is Rank:
        return a <= b
    else:
        if s.native != NULL:
            return s.native.leq(s.native, a.words, b.words)
        for at in range(words_in(s, a)):
            if a.words[at] & ~b.words[at]:
                return False
        return True


cdef inline Value extreme(Search s, bint top, Value _like) noexcept nogil:
    if Value is Rank:
        return RANK_TOP if top else -RANK_TOP
    else:
        return (<Value *>(&s.top if top else &s.bottom))[0]


cdef inline double number_at(Search s, const Frame *f) noexcept nogil:
    cdef double parts[PLY_MAX_WIDTH]
    cdef double number = 0
    s.scorer.score(s.context, f.state, s.scorer.which, s.hero, parts)
    if s.as_they_are:
        return parts[0]
    lift(s, f, parts, <PlyWord *>&number)
    return number


cdef inline Value leaf(Search s, Frame *f, Value value) noexcept nogil:
    """The position's own value. The argument only says of which kind."""
    cdef double parts[PLY_MAX_WIDTH]
    cdef double number
    cdef int haste = 0, plies = f.state.ply - s.root.state.ply
    s.leaves += 1
    s.deepest = max(s.deepest, plies)
    f.sure = BOTH if f.state.player == PLY_OVER else 0
    if Value is Rank:
        if f.sure and s.hurries:
            s.rules.payoffs(s.context, f.state, parts)
            haste = ((parts[s.hero] > 0) - (parts[s.hero] < 0)) * (FAR - plies)
        number = number_at(s, f)
        if s.checks_bounds and not s.low <= number <= s.high:
            refuse_leaf(s, number)
        value = rank_of(number, -haste if s.hero else haste)
    else:
        s.scorer.score(s.context, f.state, s.scorer.which, s.hero, parts)
        lift(s, f, parts, value.words)
    return value


cdef void refuse_leaf(Search s, double number) noexcept with gil:
    s.cursor.fail(
        PlyforgeError(
            f"a leaf is worth {number:g}, and alphabeta's options low and high "
            f"say that all lie between {s.low:g} and {s.high:g}"
        )
    )


cdef inline PlyWord *lift_slot(Search s, const PlyWord *score) noexcept nogil:
    """Where this score is, or else belongs."""
    cdef int width = 1 + s.scorer.width
    cdef size_t index = hash_of(score, width)
    cdef PlyWord *slot
    while True:
        slot = s.lifts + (index & (s.lift_slots - 1)) * (width + s.words)
        if not slot[0] or same_words(slot, score, width):
            return slot
        index += 1


cdef void lift(Search s, const Frame *f, const double *parts, PlyWord *out) noexcept nogil:
    cdef PlyWord score[1 + PLY_MAX_WIDTH]
    cdef int width = 1 + s.scorer.width
    if 2 * s.lifts_used >= s.lift_slots and not grow_lifts(s):
        return
    score[0] = 1 + (f.state.player == PLY_OVER)
    copy_words(score + 1, <const PlyWord *>parts, width - 1)
    cdef PlyWord *slot = lift_slot(s, score)
    if not slot[0]:
        if not lift_anew(s, f, parts, slot + width):
            return
        if s.remembers_lifts:
            copy_words(slot, score, width)
            s.lifts_used += 1
    copy_words(out, slot + width, s.words)


cdef bint lift_anew(Search s, const Frame *f, const double *parts, PlyWord *out) noexcept with gil:
    if is_halted(s):
        return False
    try:
        value = s.values.lift(
            [parts[at] for at in range(s.scorer.width)],
            f.state.player == PLY_OVER,
            s.cursor.state_at(<size_t>f.state) if s.values.in_fractions else None,
        )
        if s.numeric:
            (<double *>out)[0] = value
        else:
            unpack(s.values.native.encode(value), out, s.words)
        return True
    except BaseException as error:
        s.cursor.fail(error)
        return False


cdef bint grow_lifts(Search s) noexcept nogil:
    """Doubles the memo, or at its limit starts it afresh."""
    cdef int size = 1 + s.scorer.width + s.words
    cdef size_t index, slots = s.lift_slots
    cdef bint full = 2 * slots * size > MOST_LIFT_WORDS
    cdef PlyWord *old = s.lifts
    cdef PlyWord *grown = <PlyWord *>calloc(slots if full else max(2 * slots, 64), 8 * size)
    if grown == NULL:
        run_out_of_memory(s)
        return False
    s.lifts = grown
    if full:
        s.lifts_used = 0
    else:
        s.lift_slots = max(2 * slots, 64)
        for index in range(slots):
            if old[index * size]:
                memcpy(lift_slot(s, old + index * size), old + index * size, 8 * size)
    free(old)
    return True
