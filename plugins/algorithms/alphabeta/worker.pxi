# One thread's working memory: a frame for each level of the walk, made when first reached.

cdef enum:
    MOST_LEVELS = 40000  # moves and chance's outcomes together
    LONGEST_LINE = 1024
    HISTORY_SLOTS = 4096

cdef struct Frame:
    Frame *above
    Frame *below
    PlyState *state
    PlyWord *key
    PlyWord code  # the key's hash
    int level
    # The moves, how promising each is, and at a chance node three numbers for each.
    int count, room
    PlyMove *moves
    long long *promise
    double *numbers
    PlyMove killers[2]
    # For a search that guesses: the position's score (NaN if its mover is forced), the table's
    # bounds on its value, and the last two moves.
    double standing, at_least, at_most
    unsigned trail[2]
    bint is_trying_quiet  # `chosen` is neither noisy nor the table's move.
    bint passed  # The position below came by no move.
    # What the caller asks for.
    bint on_line, probing, expects_cut
    # What it gets back, beside the value.
    int sure, length
    bint has_choice  # If not, `chosen` says nothing of the position.
    PlyMove chosen
    PlyMove *line
    # The interned values in use at this level.
    PlyWord held[5]
    # The solver's experience of this level.
    long long usual_size
    int look_credit


cdef class Worker:
    cdef public long long nodes, leaves, most_nodes
    cdef readonly int deepest
    cdef readonly bint endless
    cdef bint halted, has_order

    cdef object cursor
    cdef const PlyRules *rules
    cdef PlyContext *context
    cdef Table table
    cdef Frame *root
    cdef PlyMove *listed
    cdef PlyHint *hints
    cdef int *history
    cdef int longest
    # If `restricted`, the walk's first position has this move alone.
    cdef bint restricted
    cdef PlyMove through

    def __init__(self, task, Table table not None):
        self.cursor, self.table, self.longest = task.cursor(), table, GAME_LENGTH
        cdef PlyRoot *start = <PlyRoot *><size_t>self.cursor.address
        self.rules, self.context = start.rules, start.context
        self.has_order = "order" in task.game.properties.hints
        self.listed = <PlyMove *>malloc(self.rules.max_moves * sizeof(PlyMove))
        self.hints = <PlyHint *>malloc(self.rules.max_moves * sizeof(PlyHint))
        self.history = <int *>calloc(2 * HISTORY_SLOTS, sizeof(int))
        self.root = new_frame(self.rules, NULL)
        if not (self.listed and self.hints and self.history and self.root):
            raise MemoryError()
        memcpy(self.root.state, start.state, self.rules.state_size)

    def __dealloc__(self):
        cdef Frame *frame
        while self.root != NULL:
            frame, self.root = self.root, self.root.below
            free(frame.moves)
            free(frame)
        free(self.listed)
        free(self.hints)
        free(self.history)

    cdef int restrict(self, through) except -1:
        self.halted, self.restricted, self.through = False, through is not None, through or 0
        return 0


cdef Frame *new_frame(const PlyRules *rules, Frame *above) noexcept nogil:
    cdef int level = 0 if above == NULL else above.level + 1
    cdef size_t fixed = sizeof(Frame) + rules.state_size + 8 * rules.key_words
    cdef Frame *frame = <Frame *>malloc(fixed + 8 * max(0, LONGEST_LINE - level))
    if frame != NULL:
        memset(frame, 0, fixed)
        frame.above, frame.level = above, level
        frame.state = <PlyState *>(frame + 1)
        frame.key = <PlyWord *>(<char *>frame.state + rules.state_size)
        frame.line = frame.key + rules.key_words
    return frame


cdef void run_out_of_memory(Worker w) noexcept with gil:
    w.cursor.fail(MemoryError())


cdef bint make_room(Worker w, Frame *f, int count) noexcept nogil:
    cdef void *grown = realloc(f.moves, 5 * 8 * (count + 4))
    if f.below == NULL:
        f.below = new_frame(w.rules, f)
    if grown != NULL:
        f.moves, f.room = <PlyMove *>grown, count + 4
        f.promise, f.numbers = <long long *>(f.moves + f.room), <double *>(f.moves + 2 * f.room)
    if grown == NULL or f.below == NULL:
        run_out_of_memory(w)
        return False
    return True


cdef inline bint list_moves(Worker w, Frame *f) noexcept nogil:
    """Fills in the frame's moves, and makes sure of a frame below. False after a fault."""
    cdef int at, count = w.rules.moves(w.context, f.state, w.listed)
    if w.context.fault or count > f.room and not make_room(w, f, count):
        w.halted = True
        return False
    for at in range(count):
        f.moves[at] = w.listed[at]
    f.count = count
    if f.level == 0 and w.restricted:
        f.moves[0], f.count = w.through, 1
    return True


cdef inline bint may_enter(Worker w) noexcept nogil:
    """Counts a node, if the budget has one left."""
    if w.nodes >= w.most_nodes or ply_halted(w.context) or peek(&w.table.finished):
        w.halted = True
        return False
    w.nodes += 1
    return True


cdef inline void find_key(Worker w, Frame *f, PlyKey key) noexcept nogil:
    key(w.context, f.state, f.key)
    f.code = hash_of(f.key, w.rules.key_words)
