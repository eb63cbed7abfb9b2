"""Python's grip on a rules table: states, cursors for native loops, and evaluators."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.stdlib cimport calloc, free, malloc, qsort
from libc.string cimport memcmp, memcpy, memset
from plyforge_native cimport (
    PLY_ABI,
    PLY_MAX_NOTES,
    PLY_MAX_PLAYERS,
    PLY_MAX_WIDTH,
    PLY_OVER,
    PLY_RAISED,
    PLY_RING,
    PlyContext,
    PlyEvaluator,
    PlyHint,
    PlyList,
    PlyMove,
    PlyNote,
    PlyRoot,
    PlyRules,
    PlyState,
    PlyWord,
    ply_halted,
    ply_mix,
)

cdef extern from *:
    """
    #define ply_raise_flag(flag) __atomic_store_n(flag, 1, __ATOMIC_RELAXED)
    #define ply_new(kind, arguments) (kind)->tp_new(kind, arguments, NULL)
    """
    void ply_raise_flag(int *flag) nogil
    object ply_new(type kind, tuple arguments)
    void PyObject_GC_UnTrack(void *)

cdef enum:
    MOST_CACHED_TEXTS = 200000
    RECENT_TEXT_BITS = 14
    MOST_IDLE_MEMORIES = 8

cdef int NEVER = 0


@cython.final
cdef class Stop:
    """A flag that any thread may raise, and that native loops read at no cost."""

    cdef int flag

    def set(self):
        ply_raise_flag(&self.flag)

    def __bool__(self):
        return self.flag != 0


@cython.final
cdef class Memory:
    """A context with its buffers, which a table lends out again and again."""

    # Two threads must not write to one cache line.
    cdef char before[128]
    cdef PlyContext context
    cdef char after[128]
    cdef PlyMove *moves
    cdef PlyNote *notes
    cdef public object error

    def __dealloc__(self):
        free(self.context.trail)
        free(self.context.history)
        free(self.context.scratch)
        free(self.moves)
        free(self.notes)


@cython.final
cdef class Table:
    """A rules table. `host` makes the texts and errors, which need the game's outline."""

    cdef const PlyRules *rules
    cdef readonly object host
    cdef object keep_alive
    cdef type state_type
    cdef list idle
    cdef dict texts
    cdef list texts_by_step
    cdef list recent_texts

    def __init__(self, size_t address, keep_alive, host, type state_type):
        self.rules = <const PlyRules *>address
        if self.rules.abi != PLY_ABI:
            raise ValueError("this rules table was built for another version")
        self.keep_alive, self.host, self.state_type = keep_alive, host, state_type
        self.idle, self.texts = [], {}
        self.recent_texts = [b"", None] * (1 << RECENT_TEXT_BITS)
        if self.rules.fixed_texts and self.rules.step_shift >= 64 - 17:
            self.texts_by_step = [None] * (self.rules.players << (64 - self.rules.step_shift))

    @property
    def step_shift(self):
        return self.rules.step_shift

    def start(self):
        """The bytes of the first position, before it is admitted."""
        cdef bytes data = bytes(bytearray(self.rules.state_size))
        cdef Memory memory = self.borrow(None)
        self.rules.start(&memory.context, <PlyState *>PyBytes_AS_STRING(data))
        self.give_back(memory, None)
        return data

    def admit(self, const unsigned char[::1] raw, int mover):
        """A state from bytes, and the number of the `refuse` that holds for it, or None."""
        cdef Node node = self.new_node()
        cdef Memory memory = self.borrow(None)
        memcpy(node.state, &raw[0], self.rules.state_size)
        memset(node.state, 0, sizeof(PlyState))
        node.state.mover = mover
        cdef int refusal = self.rules.admit(&memory.context, node.state)
        self.give_back(memory, None)
        return node, refusal - 1 if refusal else None

    cdef Node new_node(self):
        cdef Node node = ply_new(self.state_type, ())
        node._table = self
        node._data = PyBytes_FromStringAndSize(NULL, self.rules.state_size)
        node.state = <PlyState *>PyBytes_AS_STRING(node._data)
        return node

    cdef Node copied(self, PlyContext *context, const PlyState *state):
        cdef Node node = self.new_node()
        memcpy(node.state, state, self.rules.state_size)
        node.keep_history(context)
        return node

    cdef Memory borrow(self, Node node):
        cdef Memory memory
        if self.idle:
            memory = self.idle.pop()
        else:
            memory = Memory.__new__(Memory)
            memory.context.game = self.rules.game
            memory.context.owner = <void *>memory
            memory.context.stop = &NEVER
            memory.context.trail = <unsigned int *>malloc(PLY_RING * sizeof(unsigned int))
            memory.context.history = <PlyWord *>malloc(8 * (PLY_RING * self.rules.marks + 1))
            memory.context.scratch = calloc(self.rules.scratch_size + 1, 1)
            memory.moves = <PlyMove *>malloc(sizeof(PlyMove) * self.rules.max_moves)
            memory.notes = <PlyNote *>malloc(sizeof(PlyNote) * (PLY_MAX_NOTES + 1))
            if not (
                memory.context.trail and memory.context.history and memory.context.scratch
                and memory.moves and memory.notes
            ):
                raise MemoryError()
        if node is not None and node.history is not None:
            memcpy(memory.context.history, PyBytes_AS_STRING(node.history), len(node.history))
        return memory

    cdef int give_back(self, Memory memory, Node node) except -1:
        if memory.context.fault:
            self.raise_fault(memory, node)
        if len(self.idle) < MOST_IDLE_MEMORIES:
            self.idle.append(memory)
        return 0

    cdef int raise_fault(self, Memory memory, Node node) except -1:
        if memory.context.fault == PLY_RAISED:
            raise memory.error
        cdef unsigned int height = memory.context.fault_height
        steps = [memory.context.trail[at] for at in range(height if height < PLY_RING else 0)]
        raise self.host.fault(memory.context.fault - 1, node, steps)

    cdef str text(self, Memory memory, const PlyState *state, PlyMove move, bint whole):
        cdef long long step = move >> self.rules.step_shift
        cdef PlyNote *notes = memory.notes
        cdef int at, count = self.rules.describe(&memory.context, state, move, whole, notes + 1)
        cdef Py_ssize_t size = (count + 1) * sizeof(PlyNote)
        cdef PlyWord mixed = 0
        # The notes, headed by the player and the step, settle the text. A hit among the recent
        # ones makes no Python object.
        notes[0] = PlyNote(state.mover, step)
        for at in range(count + 1):
            mixed ^= (<PlyWord>notes[at].phrase << 32) + notes[at].value
            mixed *= 0x9E3779B97F4A7C15ULL
        cdef Py_ssize_t recent = 2 * (mixed >> (64 - RECENT_TEXT_BITS))
        cdef bytes key = <bytes>self.recent_texts[recent]
        if len(key) == size and memcmp(PyBytes_AS_STRING(key), notes, size) == 0:
            return <str>self.recent_texts[recent + 1]
        key = PyBytes_FromStringAndSize(<char *>notes, size)
        text = self.texts.get(key)
        if text is None:
            said = [(notes[at].phrase, notes[at].value) for at in range(1, count + 1)]
            text = "" if memory.context.fault else self.host.text(state.mover, step, said)
            if len(self.texts) < MOST_CACHED_TEXTS and text:
                self.texts[key] = text
        if text:
            self.recent_texts[recent], self.recent_texts[recent + 1] = key, text
            if self.texts_by_step is not None:
                self.texts_by_step[step * self.rules.players + state.mover] = text
        return text


cdef int compare_moves(const void *a, const void *b) noexcept nogil:
    return ((<PlyMove *>a)[0] > (<PlyMove *>b)[0]) - ((<PlyMove *>a)[0] < (<PlyMove *>b)[0])


cdef void sort_moves(PlyMove *moves, int count) noexcept nogil:
    cdef int at = 1, to
    cdef PlyMove move
    while at < count and moves[at - 1] <= moves[at]:
        at += 1
    if count - at > 64:
        qsort(moves, count, sizeof(PlyMove), compare_moves)
        return
    for at in range(at, count):
        move, to = moves[at], at
        while to and moves[to - 1] > move:
            moves[to] = moves[to - 1]
            to -= 1
        moves[to] = move


@cython.trashcan(True)
cdef class Node:
    """The quick part of `State`, which documents the public names."""

    cdef readonly Table _table
    cdef readonly bytes _data
    cdef readonly Node _parent
    cdef readonly PlyMove _last
    cdef readonly bint _last_is_whole
    cdef PlyState *state
    cdef bytes history
    cdef bytes listed
    cdef tuple texts

    def __init__(self):
        raise TypeError("states come from game.start, game.state(…) and state.play(…)")

    cdef int keep_history(self, PlyContext *context) except -1:
        cdef Py_ssize_t entry = 8 * self._table.rules.marks, known = self.state.known
        cdef Py_ssize_t first = <unsigned short>(self.state.top - known)
        cdef Py_ssize_t unwrapped = min(known, PLY_RING - first)
        cdef char *kept
        if entry:
            self.history = PyBytes_FromStringAndSize(NULL, entry * known)
            kept = PyBytes_AS_STRING(self.history)
            memcpy(kept, <char *>context.history + entry * first, entry * unwrapped)
            memcpy(kept + entry * unwrapped, context.history, entry * (known - unwrapped))
        self.state.top = self.state.known
        self.state.height = 0
        return 0

    @property
    def over(self):
        return self.state.player == PLY_OVER

    @property
    def ply(self):
        return self.state.ply

    @property
    def _header(self):
        return self.state.player, self.state.mover, self.state.pending, self.state.ending

    cdef bytes list_with(self, PlyList function):
        cdef Memory memory = self._table.borrow(self)
        cdef int count = function(&memory.context, self.state, memory.moves)
        sort_moves(memory.moves, count)
        cdef bytes listed = PyBytes_FromStringAndSize(<char *>memory.moves, 8 * count)
        self._table.give_back(memory, self)
        return listed

    cdef bytes legal(self):
        if self.listed is None:
            self.listed = self.list_with(self._table.rules.moves)
        return self.listed

    cdef tuple texts_of(self, bytes listed, bint whole):
        cdef Py_ssize_t at, count = len(listed) // 8
        cdef PlyMove *moves = <PlyMove *>PyBytes_AS_STRING(listed)
        cdef tuple texts = PyTuple_New(count)
        cdef Table table = self._table
        cdef list by_step = table.texts_by_step
        cdef int shift = table.rules.step_shift, players = table.rules.players
        cdef PyObject *known = <PyObject *>None
        cdef Memory memory = None
        # Texts make no cycles, and the collector would walk those of a whole game again and again.
        PyObject_GC_UnTrack(<void *>texts)
        for at in range(count):
            if by_step is not None:
                known = PyList_GET_ITEM(by_step, (moves[at] >> shift) * players + self.state.mover)
            if known != <PyObject *>None:
                Py_INCREF(<object>known)
                PyTuple_SET_ITEM(texts, at, <object>known)
                continue
            if memory is None:
                memory = table.borrow(self)
            text = table.text(memory, self.state, moves[at], whole)
            Py_INCREF(text)
            PyTuple_SET_ITEM(texts, at, text)
        if memory is not None:
            table.give_back(memory, self)
        return texts

    @property
    def moves(self):
        if self.texts is None:
            self.texts = self.texts_of(self.legal(), True)
        return self.texts

    @property
    def codes(self):
        return tuple(memoryview(self.legal()).cast("Q"))

    def _options(self, bint by_step):
        """The codes and texts of every step, or of every unmerged way through a move."""
        cdef const PlyRules *rules = self._table.rules
        cdef bytes listed = self.list_with(rules.steps if by_step else rules.routes)
        return dict(zip(memoryview(listed).cast("Q"), self.texts_of(listed, not by_step)))

    def _text(self, PlyMove move, bint whole):
        return self.texts_of(PyBytes_FromStringAndSize(<char *>&move, 8), whole)[0]

    cpdef Node _make(self, PlyMove move, bint whole):
        """The code must be one that this position listed."""
        cdef const PlyRules *rules = self._table.rules
        cdef Node child = self._table.new_node()
        cdef Memory memory = self._table.borrow(self)
        (rules.play if whole else rules.step)(&memory.context, self.state, move, child.state)
        child.keep_history(&memory.context)
        self._table.give_back(memory, self)
        child._parent, child._last, child._last_is_whole = self, move, whole
        return child

    def play(self, move):
        cdef tuple texts = self.texts if self.texts is not None else self.moves
        cdef PlyMove *codes = <PlyMove *>PyBytes_AS_STRING(self.listed)
        cdef Py_ssize_t at
        for at in range(len(texts)):
            if texts[at] is move:
                return self._make(codes[at], True)
        if move in texts:
            return self._make(codes[<Py_ssize_t>texts.index(move)], True)
        return self._make(self._code_of(move), True)

    def _weights(self):
        cdef bytes listed = self.legal()
        cdef int count = len(listed) // 8
        cdef double[::1] weights = memoryview(bytearray(8 * count + 8)).cast("d")
        cdef Memory memory = self._table.borrow(self)
        self._table.rules.weights(
            &memory.context, self.state, <PlyMove *>PyBytes_AS_STRING(listed), count, &weights[0]
        )
        self._table.give_back(memory, self)
        return list(weights)[:count]

    def _hint(self, PlyMove move):
        cdef PlyHint hint
        cdef Memory memory = self._table.borrow(self)
        self._table.rules.hints(&memory.context, self.state, &move, 1, &hint)
        self._table.give_back(memory, self)
        return hint.order, hint.cost, hint.noisy != 0

    def _payoffs(self):
        cdef double payoffs[PLY_MAX_PLAYERS]
        cdef Memory memory = self._table.borrow(self)
        self._table.rules.payoffs(&memory.context, self.state, payoffs)
        self._table.give_back(memory, self)
        return [payoffs[seat] for seat in range(self._table.rules.players)]

    def _score(self, Scorer scorer, int seat):
        cdef double parts[PLY_MAX_WIDTH]
        cdef Memory memory = self._table.borrow(self)
        scorer.native.score(&memory.context, self.state, scorer.native.which, seat, parts)
        self._table.give_back(memory, self)
        return [parts[at] for at in range(scorer.native.width)]

    def _key(self, bint symmetric):
        cdef const PlyRules *rules = self._table.rules
        cdef bytes key = PyBytes_FromStringAndSize(NULL, 8 * rules.key_words + 8)
        cdef PlyWord *words = <PlyWord *>PyBytes_AS_STRING(key)
        cdef Memory memory = self._table.borrow(self)
        (rules.symmetric_key if symmetric else rules.key)(&memory.context, self.state, words)
        words[rules.key_words] = rules.digest(&memory.context, self.state)
        self._table.give_back(memory, self)
        return key


@cython.final
cdef class Cursor:
    """One thread's way into native code: a state, and a context that holds its history."""

    cdef PlyRoot root
    cdef Node node
    cdef Memory memory
    cdef Stop stop

    def __init__(self, Node state not None, Stop stop=None, PlyWord seed=0):
        self.node, self.stop, self.memory = state, stop, state._table.borrow(state)
        self.root = PlyRoot(state._table.rules, &self.memory.context, state.state)
        self.root.context.random = ply_mix(ply_mix(seed) + 1)
        if stop is not None:
            self.root.context.stop = &stop.flag

    def __dealloc__(self):
        if self.memory is not None and self.node is not None and self.node._table is not None:
            self.memory.context.stop = &NEVER
            if not self.memory.context.fault and self.node._table.idle is not None:
                self.node._table.give_back(self.memory, None)

    @property
    def address(self):
        return <size_t>&self.root

    def check(self):
        if self.root.context.fault:
            self.node._table.raise_fault(self.memory, self.node)

    def fail(self, error):
        if not self.root.context.fault:
            self.memory.error, self.root.context.fault = error, PLY_RAISED

    def state_at(self, size_t address):
        return self.node._table.copied(self.root.context, <const PlyState *>address)

    def perft(self, int depth):
        cdef PlyWord count
        with nogil:
            count = self.root.rules.perft(self.root.context, self.root.state, depth)
        self.check()
        return count

    def playouts(self, long long games, int limit):
        """The games played, their moves, how many were cut short, and each seat's total."""
        cdef const PlyRules *rules = self.root.rules
        cdef Node end = self.node._table.new_node()
        cdef PlyState *last = end.state
        cdef long long played = 0, moves = 0, unfinished = 0
        cdef double payoffs[PLY_MAX_PLAYERS]
        cdef double totals[PLY_MAX_PLAYERS]
        cdef int seat
        memset(totals, 0, sizeof(totals))
        with nogil:
            while played < games and not ply_halted(self.root.context):
                rules.playout(self.root.context, self.root.state, limit, last)
                rules.payoffs(self.root.context, last, payoffs)
                played += 1
                moves += last.ply - self.root.state.ply
                unfinished += last.player != PLY_OVER
                for seat in range(rules.players):
                    totals[seat] += payoffs[seat]
        self.check()
        return played, moves, unfinished, [totals[seat] for seat in range(rules.players)]

    def playout_steps(self, int limit):
        """The codes of one playout's steps."""
        cdef Node end = self.node._table.new_node()
        self.root.rules.playout(self.root.context, self.root.state, limit, end.state)
        self.check()
        if end.state.height > PLY_RING:
            raise OverflowError("this playout is too long to be traced")
        return [self.root.context.trail[at] for at in range(end.state.height)]


cdef class Scorer:
    """The native part of `Evaluator`: one of a table's evaluations, or a Python function."""

    cdef PlyEvaluator native
    cdef Table table
    cdef object function

    def __init__(self, Table table not None, source, int width):
        self.table = table
        if callable(source):
            self.function = source
            self.native = PlyEvaluator(call_function, <size_t><void *>self, width)
        else:
            self.native = PlyEvaluator(table.rules.evaluate, source, width)

    @property
    def address(self):
        return <size_t>&self.native


cdef void call_function(
    PlyContext *context, const PlyState *state, long long which, int seat, double *out
) noexcept with gil:
    cdef Scorer scorer = <Scorer><void *><size_t>which
    memset(out, 0, scorer.native.width * sizeof(double))
    if context.fault:
        return
    try:
        parts = scorer.function(scorer.table.copied(context, state), seat)
        for at in range(scorer.native.width):
            out[at] = parts[at]
    except BaseException as error:
        (<Memory>context.owner).error, context.fault = error, PLY_RAISED
