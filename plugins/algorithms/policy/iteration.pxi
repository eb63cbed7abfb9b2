# Value iteration, one strongly connected component at a time, the latest in the game first.
#
# Play without end is worth 0. A loop can hold up a value that no way out of it earns, so a
# fixed point is accepted only once every value is anchored: whoever it favours can lead the
# game out of the component by best moves alone. The same pass picks moves that make progress.

cdef double CONVERGED = 1e-14
cdef double EQUAL = 1e-10

cdef enum:
    MOST_SWEEPS = 1000000
    # With more than two interests, iteration may circle for ever.
    MOST_SWEEPS_FOR_MANY = 5000
    SWEEPS_AFTER_A_FAILURE = 100

cdef struct Visit:
    Index vertex
    Index edge
    bint is_root


cdef bint iterate(Vertices graph) except -1:
    """Pearce's form of Tarjan's walk, which leaves a component's vertices in finishing order."""
    cdef size_t count = graph.table.records.used, depth = 1, top = 0, bottom
    cdef Visit *visits = <Visit *>zeroed(count, sizeof(Visit) + 2 * sizeof(Index))
    cdef Index *order = <Index *>(visits + count)
    cdef Index *finished = order + count
    cdef Index target, entered = 1
    cdef int sweeps = MOST_SWEEPS if graph.width == 1 else MOST_SWEEPS_FOR_MANY
    cdef bint converged = True
    cdef Visit *visit
    cdef const Vertex *vertex
    visits[0], order[0] = Visit(0, 0, True), 1
    with nogil:
        while depth and not ply_halted(graph.context):
            visit = &visits[depth - 1]
            vertex = vertex_at(graph, visit.vertex)
            if visit.edge < vertex.count:
                target = edges_of(graph, vertex)[visit.edge].target
                if not order[target]:
                    entered += 1
                    visits[depth], order[target] = Visit(target, 0, True), entered
                    depth += 1
                    continue
                if order[target] < order[visit.vertex]:
                    order[visit.vertex], visit.is_root = order[target], False
                visit.edge += 1
                continue
            depth -= 1
            bottom, finished[top] = top, visit.vertex
            top += 1
            if visit.is_root:
                while bottom and order[finished[bottom - 1]] >= order[visit.vertex]:
                    bottom -= 1
                if not solve_component(graph, finished + bottom, top - bottom, sweeps):
                    converged, sweeps = False, SWEEPS_AFTER_A_FAILURE
                while top > bottom:
                    top -= 1
                    order[finished[top]] = NOWHERE
                    vertex_at(graph, finished[top]).done = True
    free(visits)
    return converged and not depth


cdef bint solve_component(
    Vertices graph, const Index *members, size_t count, int sweeps
) noexcept nogil:
    cdef const Vertex *first = vertex_at(graph, members[0])
    cdef double change, scale = 0
    cdef size_t at
    cdef int seat, _sweep
    if not first.count:
        return True
    if count == 1 and least_cost(graph, first, members[0]) == INFINITY:
        back_up(graph, members[0])
        return True
    for at in range(count):
        memset(values_of(graph, members[at]), 0, graph.width * sizeof(double))
    for _sweep in range(sweeps):
        change = 0
        for at in range(count):
            if ply_halted(graph.context):
                return False
            change = max(change, back_up(graph, members[at]))
            for seat in range(graph.width):
                scale = max(scale, fabs(values_of(graph, members[at])[seat]))
        if change <= CONVERGED * scale and anchor(graph, members, count, EQUAL * scale):
            return True
    return False


cdef inline double back_up(Vertices graph, Index index) noexcept nogil:
    """Sets a vertex's values from its children's, and returns the largest change."""
    cdef Vertex *vertex = vertex_at(graph, index)
    cdef const Edge *edges = edges_of(graph, vertex)
    cdef double *values = values_of(graph, index)
    cdef double value, base, most = -INFINITY, change = 0
    cdef Index best = edges[0].target
    cdef size_t at
    cdef int seat
    if vertex.player != PLY_CHANCE:
        for at in range(vertex.count):
            value = worth(graph, edges[at].target, vertex.player)
            if value > most:
                most, best = value, edges[at].target
        vertex.best = best
    for seat in range(graph.width):
        value = base = values_of(graph, best)[seat]
        if vertex.player == PLY_CHANCE:
            # Summing differences gives back a value exactly when all outcomes share it.
            for at in range(1, vertex.count):
                value += edges[at].weight * (values_of(graph, edges[at].target)[seat] - base)
        change = max(change, fabs(value - values[seat]))
        values[seat] = value
    return change


cdef bint anchor(Vertices graph, const Index *members, size_t count, double equal) noexcept nogil:
    """True if every value is earned. Otherwise, those that are not go back to 0."""
    cdef size_t at, loose = count, before = count + 1
    cdef Vertex *vertex
    while 0 < loose < before and not ply_halted(graph.context):
        before = loose
        for at in range(count):
            vertex = vertex_at(graph, members[at])
            if not vertex.done and is_anchored(graph, members[at], equal):
                vertex.done = True
                loose -= 1
    if not loose:
        return True
    for at in range(count):
        vertex = vertex_at(graph, members[at])
        if not vertex.done:
            memset(values_of(graph, members[at]), 0, graph.width * sizeof(double))
        vertex.done = False
    return False


cdef bint is_anchored(Vertices graph, Index index, double equal) noexcept nogil:
    cdef Vertex *vertex = vertex_at(graph, index)
    cdef const Edge *edges = edges_of(graph, vertex)
    cdef const double *values = values_of(graph, index)
    cdef bint by_chance = vertex.player == PLY_CHANCE
    cdef bint favoured = by_chance or graph.width > 1 or worth(graph, index, vertex.player) > 0
    cdef Index target
    cdef size_t at
    if are_near(graph, values, NULL, equal):
        return True
    for at in range(vertex.count):
        target = edges[at].target
        if by_chance or are_near(graph, values, values_of(graph, target), equal):
            if favoured and vertex_at(graph, target).done:
                vertex.best = NOWHERE if by_chance else target
                return True
            if not favoured and not vertex_at(graph, target).done:
                return False
    return not favoured


cdef inline bint are_near(
    Vertices graph, const double *a, const double *b, double equal
) noexcept nogil:
    """With no `b`, whether `a` is near 0."""
    cdef int seat
    for seat in range(graph.width):
        if fabs(a[seat] - (b[seat] if b else 0)) > equal:
            return False
    return True
