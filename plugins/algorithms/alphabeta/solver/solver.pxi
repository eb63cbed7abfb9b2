# One thread's solver. It answers one question: played to the end, is the
# position's grade (see grades.pxi) at least this?

cdef enum:
    MANY_MOVES = 16
    MOST_CHILDREN = 64  # whose entries are read before any of them is searched
    # A level's usual size is a running mean of its subtrees' nodes, times this.
    SIZE_SCALE = 64
    MOST_SIZE = 1 << 24  # large enough for every aid
    RATE_BITS = 12
    RATES = 2 << RATE_BITS
    ROW_BITS = 17
    MOST_WINDOWS = 32
    COSTED_LEVELS = 256
    COSTS_OF_A_LEVEL = 10  # Their running mean remembers about so many.
    JUDGES = 2  # evaluations that may order moves
    SAMPLES = 64
    LOOK_SLOTS = 1024
    MOST_LOGGED = 1 << 16
    MOST_SCORES = 8
    MOST_SUMMANDS = 64

cdef struct GradeBounds:
    int lower, upper

# A number in a state that only accumulates; see scores.pxi.
cdef struct Score:
    int offset, width, low, weight

# A proved bound on the payoff.
cdef struct Sum:
    int constant, count
    Score parts[MOST_SUMMANDS]

cdef struct Rate:
    float success, tries
    int column  # of its patterns' weights; 0 until the move is met

# A small part of a state; see patterns.pxi.
cdef struct Window:
    int words[3]
    PlyWord mask

# Of the terms of a move's priority; see ranking.pxi.
cdef struct Weights:
    float success, mobility, hints
    long long mobility_size

# An evaluation that scores the children.
cdef struct Judge:
    PlyEvaluator *evaluator
    float weight, spread
    long long least_size  # It is asked where the usual size is this much for each move.
    long long calls
    float *scores

# What one byte of a state gives to one word of its image; see images.pxi.
cdef struct ByteMove:
    int symmetry, byte, word
    PlyWord bits[256]

# How far one level of the walk had come when the solver was halted.
cdef struct Halt:
    int current  # the move that was being searched
    int deferred  # where the moves that ABDADA put off begin
    int best  # the best bound of the moves before it, from the mover's view
    long long nodes


@cython.final
cdef class Solver(Worker):
    cdef Frame *start  # the position that is asked about
    cdef tuple path  # the moves from the root to there
    cdef Frame *base  # the same frame if its move must be named, and otherwise null
    cdef Halt *halts  # by level
    cdef int halted_levels
    # Questions of distance have far smaller subtrees, so each kind has its own usual sizes.
    cdef bint asks_distance
    cdef long long *other_sizes
    # New entries that cost at least `logged_nodes`, for other machines; see sharing.pxi.
    cdef PlyWord *log
    cdef int logged
    cdef long long logged_nodes
    cdef PlyKey key
    cdef int *levels
    cdef PlyWord *child_keys
    cdef PlyWord child_codes[MOST_CHILDREN]
    cdef int least_payoff, most_payoff, least_level, most_level
    cdef bint counts_margins  # No two payoffs share a level.
    # Look-ahead's credit (see lookahead.pxi) by the last move's order hint, which foretells it.
    cdef int look_credits[LOOK_SLOTS]
    cdef ByteMove *byte_moves
    cdef PlyWord *image_words
    cdef int byte_move_count, image_levels
    cdef Score scores[MOST_SCORES]
    cdef int score_count
    cdef Sum lower_sum, upper_sum  # with no parts if nothing is proved
    cdef int child_leads[MOST_CHILDREN]
    cdef PlyState *scoreless  # working space

    # Move ordering.
    cdef Weights weights
    cdef Rate rates[RATES]
    cdef bint learns  # False in a trial
    cdef Window windows[MOST_WINDOWS]
    cdef int window_count
    cdef int columns[2]  # that each player's moves have taken
    cdef int *rows  # of the position on each level
    cdef float *pattern_weights
    cdef Judge judges[JUDGES]
    cdef tuple evaluators  # keeps the judges alive
    cdef float hint_spread
    cdef float cut_costs[COSTED_LEVELS]  # the mean logarithm of the nodes of a move that cuts
    cdef float *sums
    cdef long long looks  # at children: moves made, keys found and moves listed
    # Subtrees to try orderings on; see trials.pxi.
    cdef long long sampled_nodes, offered
    cdef char *sample_states
    cdef int sample_levels[SAMPLES]
    cdef int sample_needs[SAMPLES]

    def __init__(
        self, task, TranspositionTable table not None, int least_payoff, list levels, endgames
    ):
        """`levels` has, for each payoff from the least up, the payoff that it counts as."""
        Worker.__init__(self, task, table, endgames)
        self.counts_margins = len(set(levels)) == len(levels)
        self.start, self.path, self.least_payoff = self.root, (), least_payoff
        self.most_payoff = least_payoff + len(levels) - 1
        self.least_level, self.most_level = min(levels), max(levels)
        # A plugin's cursor merges no symmetries. Here the plugin only orders moves, so they may be.
        plain = Cursor(task.state)
        cdef const PlyRules *own = (<PlyRoot *><size_t>plain.address).rules
        is_symmetric = task.game.properties.symmetries and own.key_words == self.rules.key_words
        self.key = own.symmetric_key if is_symmetric else self.rules.key
        self.levels = <int *>malloc(len(levels) * sizeof(int))
        self.child_keys = <PlyWord *>malloc(8 * MOST_CHILDREN * self.rules.key_words)
        self.halts = <Halt *>malloc((self.longest + 1) * sizeof(Halt))
        self.sums = <float *>malloc((1 + JUDGES) * <size_t>self.rules.max_moves * sizeof(float))
        self.sample_states = <char *>malloc(SAMPLES * <size_t>self.rules.state_size)
        self.other_sizes = <long long *>calloc(self.longest + 2, sizeof(long long))
        if not (self.levels and self.child_keys and self.halts and self.other_sizes):
            raise MemoryError()
        self.scoreless = <PlyState *>malloc(self.rules.state_size)
        if not (self.sums and self.sample_states and self.scoreless):
            raise MemoryError()
        self.rows = <int *>malloc((self.longest + 1) * MOST_WINDOWS * sizeof(int))
        self.pattern_weights = <float *>calloc((1 << ROW_BITS) + RATES, sizeof(float))
        if not (self.rows and self.pattern_weights):
            raise MemoryError()
        self.learns = True
        cdef int slot
        for slot in range(JUDGES):
            self.judges[slot].scores = self.sums + (1 + slot) * self.rules.max_moves
        for slot in range(RATES):
            self.rates[slot].success = 0.5
        for at, level in enumerate(levels):
            self.levels[at] = level

    def __dealloc__(self):
        free(self.levels)
        free(self.child_keys)
        free(self.halts)
        free(self.other_sizes)
        free(self.log)
        free(self.sums)
        free(self.rows)
        free(self.pattern_weights)
        free(self.scoreless)
        free(self.byte_moves)
        free(self.image_words)
        free(self.sample_states)

    def count_work(self, long long nodes, long long leaves, int deepest, bint endless):
        """Adds what another machine did."""
        self.nodes += nodes
        self.leaves += leaves
        self.deepest = max(self.deepest, deepest)
        self.endless |= endless
