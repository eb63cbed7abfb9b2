# Games in which a model chooses the moves, and TD(λ) on their positions.
#
# Playing turns games into examples, and changes no weight. Learning puts examples into a replay
# memory, and steps towards some that it draws from there. So the two can run anywhere, in any mix.

cdef enum:
    STEPS_BETWEEN_COUNTS = 16384

cdef struct Example:
    float target
    float base
    int block
    # The symbols follow.

cdef struct Turn:
    bint by_chance
    bint is_best  # The move was the model's choice.
    int example  # the first of one for each output; -1 if the position is not modelled
    int mover
    double values[PLY_MAX_PLAYERS]  # by seat


cdef inline size_t example_size(const Shape *shape) noexcept nogil:
    return (sizeof(Example) + shape.slots + 3) & ~<size_t>3


@cython.final
cdef class Player(Owner):
    """One thread's games. `settings` is a `settings.Settings`."""

    cdef object cursor
    cdef Judge judge
    cdef const PlyRoot *root
    cdef Thinker *thinker
    cdef PlyState *here
    cdef PlyState *there
    cdef Turn *turns
    cdef char *examples
    cdef int limit, opening, depth, width, made
    cdef double exploration, decay, discount

    def __init__(self, cursor, Judge judge, settings):
        self.cursor, self.judge, self.root = cursor, judge, root_of(cursor)
        self.limit, self.opening = settings.limit, settings.opening
        self.depth, self.width = settings.depth, settings.width
        self.exploration, self.decay = settings.exploration, settings.decay
        self.discount = settings.discount
        self.thinker = judge.new_thinker(self, self.root)
        self.thinker.most_moves, self.thinker.breaks_ties = settings.most_moves, True
        self.here = <PlyState *>self.take(1, self.root.rules.state_size)
        self.there = <PlyState *>self.take(1, self.root.rules.state_size)
        self.turns = <Turn *>self.take(self.limit + 1, sizeof(Turn))
        self.examples = <char *>self.take(
            (self.limit + 1) * judge.model.outputs, example_size(judge.model.shape)
        )

    def play(self, PlyWord seed):
        """One game's examples, and the first player's payoff. None if it was stopped."""
        cdef double paid = 0
        cdef int length
        with nogil:
            length = self.play_game(seed)
            self.set_targets(length)
            self.root.rules.evaluate(self.root.context, self.here, PLY_PAYOFFS, 0, &paid)
        self.cursor.check()
        if ply_halted(self.root.context):
            return None
        return self.examples[:self.made * example_size(self.judge.model.shape)], paid

    def meet(self, Player other, int seats, PlyWord seed):
        """The payoffs of a game in which this player has the seats whose bits are set."""
        cdef double payoffs[PLY_MAX_PLAYERS]
        cdef PlyContext *context = self.root.context
        cdef Thinker *t
        cdef PlyMove move = 0
        cdef int _step
        other.thinker.context = context
        with nogil:
            self.begin(seed)
            forget_sums(other.thinker)
            for _step in range(self.limit):
                if self.here.player == PLY_OVER or ply_halted(context):
                    break
                t = self.thinker if seats >> self.here.mover & 1 else other.thinker
                if self.here.player == PLY_CHANCE or (
                    <int>(self.here.ply - self.root.state.ply) < self.opening // 2
                ):
                    move = draw_move(t.rules, context, self.here, t.moves, t.numbers)
                else:
                    best_move(t, self.here, self.depth, self.width, &move)
                self.advance(move)
            self.root.rules.payoffs(context, self.here, payoffs)
        other.thinker.context = other.root.context
        self.cursor.check()
        return [payoffs[seat] for seat in range(self.root.rules.players)]

    cdef void begin(self, PlyWord seed) noexcept nogil:
        self.root.context.random = ply_mix(seed + 1)
        self.thinker.most_nodes = 1LL << 62
        forget_sums(self.thinker)
        memcpy(self.here, self.root.state, self.root.rules.state_size)

    cdef inline void advance(self, PlyMove move) noexcept nogil:
        if not ply_halted(self.root.context):
            self.root.rules.play(self.root.context, self.here, move, self.there)
            self.here, self.there = self.there, self.here

    cdef int play_game(self, PlyWord seed) noexcept nogil:
        """Returns the number of turns before the last position."""
        cdef Thinker *t = self.thinker
        cdef PlyMove move = 0
        cdef Turn *turn
        cdef int length, opening
        self.begin(seed)
        self.made, opening = 0, ply_below(&t.context.random, self.opening + 1)
        for length in range(self.limit + 1):
            turn = self.turns + length
            turn.is_best, turn.mover, turn.example = True, self.here.mover, -1
            turn.by_chance = self.here.player == PLY_CHANCE
            if self.here.player == PLY_OVER or length == self.limit or ply_halted(t.context):
                self.judge_turn(turn)
                return length
            if length % 64 == 63:
                # Another thread may have changed the weights that the sums were made of.
                forget_sums(t)
            if is_modelled(t.model, self.here):
                self.make_examples(turn)
            if turn.by_chance:
                move = draw_move(t.rules, t.context, self.here, t.moves, t.numbers)
            else:
                turn.values[turn.mover] = best_move(t, self.here, self.depth, self.width, &move)
                self.judge_choice(turn, move)
                if <int>(self.here.ply - self.root.state.ply) < opening or (
                    uniform(t.context) < self.exploration
                ):
                    turn.is_best = False
                    move = draw_move(t.rules, t.context, self.here, t.moves, t.numbers)
            self.advance(move)
        return self.limit

    cdef void judge_turn(self, Turn *turn) noexcept nogil:
        cdef int seat
        for seat in range(self.root.rules.players):
            turn.values[seat] = value_of(self.thinker, self.here, seat, 0, 0)

    cdef inline void judge_choice(self, Turn *turn, PlyMove move) noexcept nogil:
        """Fills in the other seats' values of the mover's best move."""
        cdef int seat
        for seat in range(self.root.rules.players):
            if seat == turn.mover or self.root.context.fault:
                continue
            if self.judge.model.outputs == 1:
                turn.values[seat] = -turn.values[turn.mover]
            else:
                turn.values[seat] = value_after(self.thinker, self.here, move, seat, 0, 0)

    cdef inline Example *example(self, int number) noexcept nogil:
        return <Example *>(self.examples + number * example_size(self.judge.model.shape))

    cdef inline void make_examples(self, Turn *turn) noexcept nogil:
        cdef const Model *m = &self.judge.model
        cdef const Sum *total
        cdef Example *example
        cdef double base
        cdef int output, seat
        turn.example = self.made
        for output in range(m.outputs):
            seat = (turn.mover + output) % m.reading.players
            total = tracked(self.thinker, self.here, seat, &base)
            example = self.example(self.made)
            example.base, example.block = base, m.block[turn.mover * m.outputs + output]
            memcpy(example + 1, total.symbols, m.shape.slots)
            self.made += 1

    cdef void set_targets(self, int length) noexcept nogil:
        """The λ-return. What follows a random move says nothing of the position before it."""
        cdef const Model *m = &self.judge.model
        cdef double returns[PLY_MAX_PLAYERS]
        cdef const Turn *turn
        cdef double share
        cdef int at, seat, players = m.reading.players
        memcpy(returns, self.turns[length].values, sizeof(returns))
        for at in range(length - 1, -1, -1):
            turn = self.turns + at
            if not turn.by_chance:
                share = self.decay if turn.is_best else 0
                for seat in range(players):
                    returns[seat] = share * returns[seat] + (1 - share) * turn.values[seat]
                    returns[seat] *= self.discount
            for seat in range(m.outputs if turn.example >= 0 else 0):
                self.example(turn.example + seat).target = returns[(turn.mover + seat) % players]


@cython.final
cdef class Learner(Owner):
    """Several may change the same weights at once, unlocked: a lost step does no harm."""

    cdef Judge judge
    cdef Sum total
    cdef char *memory
    cdef const int *images  # for each symmetry, where each slot goes
    cdef size_t size, room, seen
    cdef int symmetries, replays
    cdef PlyWord random
    cdef float table_rate, network_rate
    cdef float *boosts
    cdef int *uses
    cdef size_t steps
    cdef int *filled

    def __init__(self, Judge judge, images, settings, PlyWord seed):
        cdef const Shape *shape = judge.model.shape
        cdef Weights weights = judge.weights
        cdef char *end = NULL
        self.judge, self.random, self.symmetries = judge, ply_mix(seed), len(images)
        self.images = self.integers([slot for image in images for slot in image])
        self.size, self.room, self.replays = example_size(shape), settings.memory, settings.replays
        self.table_rate, self.network_rate = settings.table_rate, settings.network_rate
        self.filled = <int *>self.take(shape.slots, sizeof(int))
        self.boosts = <float *>self.take(shape.rows, sizeof(float))
        self.uses = <int *>self.take(shape.rows, sizeof(int))
        self.memory = <char *>self.take(self.room, self.size)
        place_sum(shape, &self.total, &end)
        end = <char *>self.take(1, <size_t>end)
        place_sum(shape, &self.total, &end)
        if images and weights.squares == NULL and not judge.model.linear:
            weights.squares = <float *>weights.take(weights.count, sizeof(float))

    def learn(self, bytes examples, float pace):
        """`pace` scales the size of the steps."""
        cdef const char *given = examples
        cdef size_t at, _turn, count = len(examples) // self.size
        with nogil:
            for at in range(count):
                memcpy(
                    self.memory + self.seen % self.room * self.size, given + at * self.size,
                    self.size,
                )
                self.seen += 1
            for _turn in range(count * self.replays):
                at = ply_below(&self.random, min(self.seen, self.room))
                self.step(<Example *>(self.memory + at * self.size), pace)

    cdef inline void step(self, const Example *example, float pace) noexcept nogil:
        cdef const Model *m = &self.judge.model
        cdef const Shape *shape = m.shape
        cdef const Symbol *symbols = <const Symbol *>(example + 1)
        cdef const int *image = self.images + ply_below(&self.random, self.symmetries) * shape.slots
        cdef size_t block = <size_t>example.block * shape.block_size
        cdef float *squares = self.judge.weights.squares
        cdef int *filled = self.filled
        cdef int slot, at, count = 0
        self.total.weights = m.weights + block
        clear_sum(shape, &self.total)
        # Listed with no branch, which would be mispredicted at every other cell.
        for slot in range(shape.slots):
            filled[count] = slot
            count += symbols[slot] != 0
        for at in range(count):
            set_symbol(shape, &self.total, image[filled[at]], symbols[filled[at]])
        cdef int active = self.total.stale_count, rows = self.total.change_count
        cdef float error = example.target - squash(m, read_sum(shape, &self.total) + example.base)
        step_tables(
            shape, &self.total, active, error, pace * self.table_rate,
            NULL if squares == NULL else squares + block,
        )
        if shape.hidden:
            self.weigh_rows(rows)
            error = min(max(error, -2), 2)
            step_network(shape, &self.total, rows, pace * self.network_rate * error)

    cdef inline void weigh_rows(self, int count) noexcept nogil:
        """Rows that are seldom selected take larger steps, or common ones would set the pace."""
        cdef Change *change = self.total.changes
        cdef float share
        cdef int at
        if self.steps % STEPS_BETWEEN_COUNTS == 0:
            for at in range(self.judge.model.shape.rows):
                share = self.uses[at] / <float>STEPS_BETWEEN_COUNTS
                self.boosts[at] = 0.5 / sqrtf(share + 0.01) if self.steps else 1
                self.uses[at] = 0
        self.steps += 1
        for at in range(count):
            self.uses[change[at].row] += 1
            change[at].factor = self.boosts[change[at].row]

    def count(self, bytes examples):
        return len(examples) // self.size

    def worth(self, bytes examples, instead):
        """By cell and symbol: what the sum loses in all with `instead[symbol]`, and the count."""
        cdef const Model *m = &self.judge.model
        cdef const Example *example
        cdef const Symbol *symbols
        cdef double whole, loss
        cdef size_t at
        cdef int slot
        found = {}
        self.total.weights = m.weights
        clear_sum(m.shape, &self.total)
        for at in range(len(examples) // self.size):
            example = <const Example *>(PyBytes_AS_STRING(examples) + at * self.size)
            symbols = <const Symbol *>(example + 1)
            if example.block:
                continue
            for slot in range(m.shape.slots):
                set_symbol(m.shape, &self.total, slot, symbols[slot])
            whole = read_sum(m.shape, &self.total)
            for slot in range(m.reading.cells):
                if symbols[slot]:
                    set_symbol(m.shape, &self.total, slot, instead[symbols[slot]])
                    loss = whole - read_sum(m.shape, &self.total)
                    set_symbol(m.shape, &self.total, slot, symbols[slot])
                    total, count = found.get((slot, symbols[slot]), (0, 0))
                    found[slot, symbols[slot]] = total + loss, count + 1
        return found
