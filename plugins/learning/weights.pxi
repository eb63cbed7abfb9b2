# A model's weights, and the sum of them that a row of symbols selects.
#
# A tuple is a few slots whose symbols index a table. A network is one hidden layer, with a row of
# weights for each symbol of each slot. Symbol 0, and a tuple of nothing else, selects no weight.
# The sum is kept up to date as symbols change, since one position differs little from the last.

cdef extern from "vectors.h" nogil:
    ctypedef struct Change:
        int row
        float factor

    ctypedef struct Vectors:
        float (*forward)(
            float *, const float *, const Change *, int, const float *, int
        ) noexcept nogil
        void (*backward)(
            const float *, float *, const Change *, int, float *, int, float
        ) noexcept nogil

    const Vectors *choose_vectors(bint portable)

cdef enum:
    MOST_CHANGES_OF_A_SLOT = 256

cdef struct Tuple:
    int table
    unsigned int mask  # A table too large to hold is hashed.

cdef struct Touch:
    int tuple
    unsigned int factor

cdef struct Input:
    int first_touch  # The next slot's is the end.
    int first_row
    int is_count  # A count of n selects its first n rows, so that near counts share weights.

cdef struct Shape:
    int slots, tuples, hidden
    int block_size  # A block has the tables, then the rows, then the output layer.
    int tables_size
    int rows, most_rows  # the most that one position selects
    const Tuple *tuple
    const Touch *touch
    const Input *input
    const Vectors *vectors

cdef struct Term:
    unsigned int index
    float weight
    bint is_stale

cdef struct Sum:
    float *weights  # one block
    double tables
    Symbol *symbols
    Term *terms
    int *stale
    int stale_count
    float *hidden
    Change *changes  # the rows not yet in `hidden`
    int change_count


cdef inline void *carve(char **memory, size_t size) noexcept nogil:
    memory[0] += (size + 31) & ~<size_t>31
    return memory[0] - ((size + 31) & ~<size_t>31)


cdef void place_sum(const Shape *shape, Sum *total, char **memory) noexcept nogil:
    total.symbols = <Symbol *>carve(memory, shape.slots)
    total.terms = <Term *>carve(memory, shape.tuples * sizeof(Term))
    total.stale = <int *>carve(memory, (shape.tuples + 1) * sizeof(int))
    total.hidden = <float *>carve(memory, shape.hidden * sizeof(float))
    total.changes = <Change *>carve(
        memory, (shape.most_rows + MOST_CHANGES_OF_A_SLOT) * sizeof(Change)
    )


cdef inline void clear_sum(const Shape *shape, Sum *total) noexcept nogil:
    memset(total.symbols, 0, shape.slots)
    memset(total.terms, 0, shape.tuples * sizeof(Term))
    memset(total.hidden, 0, shape.hidden * sizeof(float))
    total.tables = total.stale_count = total.change_count = 0


cdef inline float *output_layer(const Shape *shape, const Sum *total) noexcept nogil:
    return total.weights + shape.block_size - shape.hidden


cdef inline void set_symbol(const Shape *shape, Sum *total, int slot, int symbol) noexcept nogil:
    cdef int row, old = total.symbols[slot], stale = total.stale_count
    if symbol == old:
        return
    cdef const Input *given = shape.input + slot
    cdef const Touch *touch = shape.touch + given.first_touch
    cdef const Touch *end = shape.touch + given[1].first_touch
    cdef Term *term
    total.symbols[slot] = symbol
    while touch != end:
        term = total.terms + touch.tuple
        term.index += touch.factor * <unsigned int>(symbol - old)
        total.stale[stale] = touch.tuple
        stale += 1 - term.is_stale
        term.is_stale = True
        touch += 1
    total.stale_count = stale
    if not shape.hidden:
        return
    if total.change_count > shape.most_rows:
        read_network(shape, total)
    cdef Change *change = total.changes + total.change_count
    if given.is_count:
        for row in range(given.first_row + min(old, symbol), given.first_row + max(old, symbol)):
            change[0] = Change(row, 1 if symbol > old else -1)
            change += 1
    else:
        change[0] = Change(given.first_row + old - 1, -1)
        change += old != 0
        change[0] = Change(given.first_row + symbol - 1, 1)
        change += symbol != 0
    total.change_count = change - total.changes


cdef inline float read_network(const Shape *shape, Sum *total) noexcept nogil:
    cdef int count = total.change_count
    total.change_count = 0
    return shape.vectors.forward(
        total.hidden, total.weights + shape.tables_size, total.changes, count,
        output_layer(shape, total), shape.hidden,
    )


cdef inline double read_sum(const Shape *shape, Sum *total) noexcept nogil:
    cdef int at
    cdef float weight
    cdef double tables = total.tables
    cdef const Tuple *tuple
    cdef Term *term
    for at in range(total.stale_count):
        tuple, term = shape.tuple + total.stale[at], total.terms + total.stale[at]
        weight = total.weights[tuple.table + (term.index & tuple.mask)]
        tables += weight - term.weight
        term.weight, term.is_stale = weight, False
    total.tables, total.stale_count = tables, 0
    return tables + read_network(shape, total) if shape.hidden else tables


cdef void step_tables(
    const Shape *shape, Sum *total, int active, float error, float rate, float *squares
) noexcept nogil:
    """For the tuples that were just read. With `squares`, by AdaGrad."""
    cdef int at
    cdef unsigned int place
    cdef const Tuple *tuple
    for at in range(active):
        tuple = shape.tuple + total.stale[at]
        place = total.terms[total.stale[at]].index & tuple.mask
        if not place:
            continue
        place += tuple.table
        if squares == NULL:
            total.weights[place] += rate * error
        else:
            squares[place] += error * error
            total.weights[place] += rate * error / sqrtf(1 + squares[place])


cdef inline void step_network(
    const Shape *shape, Sum *total, int active, float step
) noexcept nogil:
    """For the rows that were just read, each by its change's factor."""
    shape.vectors.backward(
        total.hidden, total.weights + shape.tables_size, total.changes, active,
        output_layer(shape, total), shape.hidden, step,
    )


@cython.final
cdef class Weights(Owner):
    """`wiring` is a `wiring.Wiring`, which has checked every index."""

    cdef Shape shape
    cdef float *values
    cdef float *squares
    cdef readonly size_t count

    def __init__(self, wiring, bint portable=False):
        cdef Shape *shape = &self.shape
        assert wiring.hidden % 64 == 0
        shape.slots, shape.tuples = len(wiring.inputs) // 3 - 1, len(wiring.tuples) // 2
        shape.hidden, shape.vectors = wiring.hidden, choose_vectors(portable)
        shape.block_size, shape.tables_size = wiring.block_size, wiring.tables_size
        shape.rows, shape.most_rows = wiring.inputs[len(wiring.inputs) - 2], wiring.most_rows
        shape.tuple = <Tuple *>self.integers(wiring.tuples)
        shape.touch = <Touch *>self.integers(wiring.touches)
        shape.input = <Input *>self.integers(wiring.inputs)
        self.count = wiring.blocks * wiring.block_size
        self.values = <float *>self.take(self.count, sizeof(float))

    def __getitem__(self, size_t at):
        if at >= self.count:
            raise IndexError(at)
        return self.values[at]

    def __setitem__(self, size_t at, float value):
        if at >= self.count:
            raise IndexError(at)
        self.values[at] = value

    def randomise(self, PlyWord seed):
        """Only the network needs it, to tell its units apart."""
        cdef size_t at, place, output = self.shape.block_size - self.shape.hidden
        cdef float reach
        for at in range(self.count):
            place = at % self.shape.block_size
            if place >= <size_t>self.shape.tables_size:
                reach = 0.05 if place < output else 0.2
                self.values[at] = reach * (ply_below(&seed, 2001) / 1000.0 - 1)

    def pack(self, double finest):
        """A step that is a power of two, and the weights in steps: low bytes, then high bytes.

        Sums of such weights are exact, so a value does not depend on the positions before it.
        """
        cdef size_t at
        cdef double most = 0, step = finest, scaled
        cdef int whole
        cdef unsigned int folded
        cdef bytearray packed = bytearray(2 * self.count)
        cdef unsigned char *out = packed
        with nogil:
            for at in range(self.count):
                most = max(most, fabs(self.values[at]))
            while most > 32000 * step and step < 1e30:
                step *= 2
            for at in range(self.count):
                scaled = self.values[at] / step
                whole = <int>(scaled + (0.5 if scaled > 0 else -0.5)) if fabs(scaled) < 32767 else 0
                # The sign goes in the lowest bit, so that small weights have a high byte of 0.
                folded = 2 * whole if whole >= 0 else -2 * whole - 1
                out[at], out[self.count + at] = folded & 0xff, folded >> 8
        return step, bytes(packed)

    def unpack(self, double step, bytes data):
        cdef size_t at
        cdef int folded
        cdef const unsigned char *packed = data
        if <size_t>len(data) != 2 * self.count:
            raise ValueError("the weights do not fit the model")
        with nogil:
            for at in range(self.count):
                folded = packed[at] | packed[self.count + at] << 8
                self.values[at] = step * (-(folded + 1) // 2 if folded & 1 else folded // 2)
