"""Normal forms as small numbers, with operations that need no GIL."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdlib cimport calloc, free, malloc, qsort, realloc
from libc.string cimport memcmp, memcpy
from plyforge_native cimport PLY_MAX_WIDTH, PlyDomain, PlyWord, ply_mix

from plyforge import PlyforgeError

include "pool.pxi"
include "operations.pxi"

cdef long long LEAST_WORK = 100_000_000


cdef inline Forms *afresh(PlyDomain *domain) noexcept nogil:
    cdef Forms *f = <Forms *>domain
    f.work_left = f.most_work
    return f


cdef void native_join(
    PlyDomain *d, const PlyWord *a, const PlyWord *b, PlyWord *out
) noexcept nogil:
    out[0] = combine(afresh(d), JOIN, a[0], b[0])


cdef void native_meet(
    PlyDomain *d, const PlyWord *a, const PlyWord *b, PlyWord *out
) noexcept nogil:
    out[0] = combine(afresh(d), MEET, a[0], b[0])


cdef int native_leq(PlyDomain *d, const PlyWord *a, const PlyWord *b) noexcept nogil:
    return form_below(afresh(d), a[0], b[0])


@cython.final
cdef class Store:
    """Reduced DNFs over one order, for one thread at a time. After a failure it is spent."""

    cdef Forms f
    cdef object callback, error

    def __cinit__(
        self, Comparison comparison, callback, size_t limit, *,
        bint flipped=False, bint collapsed=False, int memory_bits=4
    ):
        cdef Forms *f = &self.f
        self.callback = callback
        f.domain = PlyDomain(1, NONE, <void *>self, native_join, native_meet, native_leq)
        f.comparison, f.flipped, f.collapsed, f.limit = comparison, flipped, collapsed, limit
        f.most_work = max(LEAST_WORK, <long long>(4 * limit * limit))
        f.answer_count = 1 << memory_bits
        f.answers = <Answer *>calloc(f.answer_count, sizeof(Answer))
        f.term = <PlyWord *>malloc(2 * (ITEMS + limit + 1) * sizeof(PlyWord))
        f.form = <PlyWord *>malloc(2 * (limit + 1) * sizeof(PlyWord))
        if not (
            f.answers and f.term and f.form
            and open_pool(&f.leaves) and open_pool(&f.terms) and open_pool(&f.forms)
        ):
            raise MemoryError()
        # The first two forms are BOTTOM and TOP.
        self.form([])
        self.form([[]])

    def __dealloc__(self):
        close_pool(&self.f.leaves)
        close_pool(&self.f.terms)
        close_pool(&self.f.forms)
        free(self.f.answers)
        free(self.f.term)
        free(self.f.form)

    @property
    def address(self):
        return <size_t>&self.f.domain

    cpdef check(self):
        cdef int failed = self.f.domain.failed
        if failed == RAISED:
            raise self.error
        if failed == TOO_FULL:
            megabytes = (sizeof(PlyWord) << ID_BITS) >> 20
            raise PlyforgeError(
                f"the values met so far are past the limit of {megabytes} MB; search less deeply"
            )
        if failed:
            noun = "vectors in a front" if self.f.collapsed else "terms or clauses in a form"
            if failed == TOO_LONG:
                noun = f"comparisons in one operation, which goes with {self.f.limit:,} {noun}"
            size = self.f.most_work if failed == TOO_LONG else self.f.limit
            raise PlyforgeError(
                f"a value is past the limit of {size:,} {noun};"
                " search less deeply, or raise the domain's option limit="
            )

    cdef size_t build(self, terms) except 0:
        cdef Forms *f = &self.f
        cdef PlyWord *so_far = f.term + ITEMS + f.limit + 1
        cdef PlyWord single[ITEMS + 1]
        cdef bytes leaf
        f.form_length, single[LENGTH] = 0, 1
        for term in terms:
            f.term[LENGTH] = f.term[SIGNATURE] = 0
            for leaf in term:
                single[ITEMS] = add_leaf(f, <PlyWord *>PyBytes_AS_STRING(leaf), len(leaf) // 8)
                self.check()
                memcpy(so_far, f.term, (ITEMS + f.term[LENGTH]) * sizeof(PlyWord))
                unite(f, so_far, single)
            self.check()
            offer(f, f.term)
        return self.checked(finish(f, False))

    cdef size_t checked(self, size_t form) except 0:
        self.check()
        return form

    def form(self, terms):
        afresh(&self.f.domain)
        return self.build(terms)

    def product(self, clauses):
        cdef Forms *f = afresh(&self.f.domain)
        cdef size_t form = TOP
        for clause in clauses:
            form = self.checked(combine(f, MEET, form, self.build([[leaf] for leaf in clause])))
        return form

    def terms(self, size_t form):
        return [
            [
                PyBytes_FromStringAndSize(
                    <char *>(self.f.leaves.words + <size_t>leaf + ITEMS),
                    self.f.leaves.words[<size_t>leaf + LENGTH] * sizeof(PlyWord),
                )
                for leaf in items_of(&self.f.terms, term)
            ]
            for term in items_of(&self.f.forms, form)
        ]

    def join(self, size_t a, size_t b):
        return self.checked(combine(afresh(&self.f.domain), JOIN, a, b))

    def meet(self, size_t a, size_t b):
        return self.checked(combine(afresh(&self.f.domain), MEET, a, b))

    def leq(self, size_t a, size_t b):
        cdef bint below = form_below(afresh(&self.f.domain), a, b)
        self.check()
        return below


cdef list items_of(Pool *pool, size_t run):
    return [pool.words[run + ITEMS + at] for at in range(pool.words[run + LENGTH])]
