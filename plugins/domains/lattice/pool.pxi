# Interned runs of words. A run's id is its place in the pool, so equal runs have equal ids.
#
#     id ─> [ length | signature | item, item, … ]

cdef enum:
    LENGTH = 0
    SIGNATURE = 1
    ITEMS = 2
    ID_BITS = 25
    NO_RUN = 0

cdef struct Pool:
    PlyWord *words
    size_t used
    size_t room
    unsigned int *slots
    size_t slot_count
    size_t runs


cdef bint open_pool(Pool *pool) noexcept nogil:
    pool.used, pool.room, pool.slot_count = 1, 64, 32
    pool.words = <PlyWord *>malloc(pool.room * sizeof(PlyWord))
    pool.slots = <unsigned int *>calloc(pool.slot_count, sizeof(unsigned int))
    return pool.words != NULL and pool.slots != NULL


cdef void close_pool(Pool *pool) noexcept nogil:
    free(pool.words)
    free(pool.slots)


cdef inline size_t next_run(const Pool *pool, size_t run) noexcept nogil:
    return run + ITEMS + pool.words[run + LENGTH]


cdef unsigned int *slot_of(Pool *pool, const PlyWord *items, size_t length) noexcept nogil:
    """The slot that holds this run, or the empty one where it belongs."""
    cdef PlyWord place = length
    cdef const PlyWord *run
    cdef size_t at
    for at in range(length):
        place = ply_mix(place + items[at])
    while True:
        place &= pool.slot_count - 1
        if pool.slots[place] == NO_RUN:
            return pool.slots + place
        run = pool.words + pool.slots[place]
        if run[LENGTH] == length and not memcmp(run + ITEMS, items, length * sizeof(PlyWord)):
            return pool.slots + place
        place += 1


cdef bint make_room(Pool *pool, size_t length) noexcept nogil:
    cdef size_t needed = pool.used + ITEMS + length, run = 1
    cdef void *grown
    if needed > 1 << ID_BITS:
        return False
    if needed > pool.room:
        grown = realloc(pool.words, 2 * needed * sizeof(PlyWord))
        if grown == NULL:
            return False
        pool.words, pool.room = <PlyWord *>grown, 2 * needed
    if 2 * pool.runs >= pool.slot_count:
        grown = calloc(2 * pool.slot_count, sizeof(unsigned int))
        if grown == NULL:
            return False
        free(pool.slots)
        pool.slots, pool.slot_count = <unsigned int *>grown, 2 * pool.slot_count
        while run < pool.used:
            slot_of(pool, pool.words + run + ITEMS, pool.words[run + LENGTH])[0] = run
            run = next_run(pool, run)
    return True


cdef size_t intern_run(
    Pool *pool, const PlyWord *items, size_t length, PlyWord signature
) noexcept nogil:
    """The run's id, or NO_RUN if the pool is full. Pointers into the pool go stale."""
    cdef size_t run = slot_of(pool, items, length)[0]
    if run != NO_RUN or not make_room(pool, length):
        return run
    run = pool.used
    pool.words[run + LENGTH], pool.words[run + SIGNATURE] = length, signature
    memcpy(pool.words + run + ITEMS, items, length * sizeof(PlyWord))
    slot_of(pool, items, length)[0] = run
    pool.used, pool.runs = next_run(pool, run), pool.runs + 1
    return run
