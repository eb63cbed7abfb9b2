# Retrograde analysis, for one value and no chance.
#
# Results spread back from the ends, the largest in size first and then the nearest. The side
# that a result favours takes the first to arrive, and the other side must take the last. What
# no result reaches is worth 0: a draw, or play without end.

cdef struct Backwards:
    Index *starts  # where each vertex's parents begin
    Index *parents
    Index *waiting  # for how many of its children


cdef bint retrograde(Vertices graph) except -1:
    cdef size_t count = graph.table.records.used
    cdef long long allowance = graph.allowance + (count + 64) * sizeof(Ticket)
    cdef Buffer heap = new_buffer(sizeof(Ticket), &allowance)
    cdef Backwards links
    cdef bint finished
    links.starts = <Index *>zeroed(2 * count + 1 + graph.edges.used, sizeof(Index))
    links.waiting = links.starts + count + 1
    links.parents = links.waiting + count
    with nogil:
        finished = link_parents(graph, &links) and spread_back(graph, &links, &heap)
        if finished:
            settle_draws(graph)
    release(&heap)
    free(links.starts)
    return finished


cdef bint link_parents(Vertices graph, Backwards *links) noexcept nogil:
    cdef size_t index, at, count = graph.table.records.used
    cdef const Edge *edges = <const Edge *>graph.edges.data
    cdef const Vertex *vertex
    for at in range(graph.edges.used):
        links.starts[edges[at].target] += 1
    for index in range(count):
        links.starts[index + 1] += links.starts[index]
    for index in range(count):
        if ply_halted(graph.context):
            return False
        vertex = vertex_at(graph, index)
        links.waiting[index] = vertex.count
        for at in range(vertex.first, vertex.first + vertex.count):
            links.starts[edges[at].target] -= 1
            links.parents[links.starts[edges[at].target]] = index
    return True


cdef bint spread_back(Vertices graph, Backwards *links, Buffer *heap) noexcept nogil:
    cdef size_t index, at
    cdef Index parent
    cdef Vertex *vertex
    cdef Vertex *above
    cdef double value, distance
    for index in range(graph.table.records.used):
        vertex, value = vertex_at(graph, index), values_of(graph, index)[0]
        if not vertex.count and value and not push(heap, -fabs(value), vertex.distance, index):
            return False
    while heap.used:
        if ply_halted(graph.context):
            return False
        index = pop(heap).index
        vertex, value = vertex_at(graph, index), values_of(graph, index)[0]
        if vertex.done:
            continue
        vertex.done = True
        for at in range(links.starts[index], links.starts[index + 1]):
            parent = links.parents[at]
            above = vertex_at(graph, parent)
            links.waiting[parent] -= 1
            if above.done:
                continue
            distance = vertex.distance + (least_cost(graph, above, index) if graph.costs else 1)
            if above.best != NOWHERE:
                # Only unequal costs can bring a shorter way later.
                if value != values_of(graph, parent)[0] or distance >= above.distance:
                    continue
            elif (value > 0) != (above.player == 0) and links.waiting[parent]:
                continue
            above.best, above.distance = index, distance
            values_of(graph, parent)[0] = value
            if not push(heap, -fabs(value), distance, parent):
                return False
    return True


cdef double least_cost(Vertices graph, const Vertex *vertex, Index target) noexcept nogil:
    cdef const Edge *edges = edges_of(graph, vertex)
    cdef double least = INFINITY
    cdef size_t at
    for at in range(vertex.count):
        if edges[at].target == target and edges[at].weight < least:
            least = edges[at].weight
    return least


cdef void settle_draws(Vertices graph) noexcept nogil:
    cdef size_t index, at
    cdef Vertex *vertex
    for index in range(graph.table.records.used):
        vertex = vertex_at(graph, index)
        if vertex.count and not vertex.done:
            values_of(graph, index)[0] = 0
            for at in range(vertex.count):
                vertex.best = edges_of(graph, vertex)[at].target
                if not vertex_at(graph, vertex.best).done:
                    break
