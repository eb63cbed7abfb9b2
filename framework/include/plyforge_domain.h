/* A value domain whose values have a fixed size, so that a search needs no Python objects. */
#ifndef PLYFORGE_DOMAIN_H
#define PLYFORGE_DOMAIN_H

#include "plyforge_rules.h"

#define PLY_MAX_VALUE_WORDS 16

typedef struct PlyDomain PlyDomain;

/* The functions run without the GIL, on one thread at a time. `out` may be `a` or `b`. */
struct PlyDomain {
    int words;
    int failed; /* set by a function that cannot go on; the search then calls `check` */
    void *data;
    void (*join)(PlyDomain *, const PlyWord *a, const PlyWord *b, PlyWord *out);
    void (*meet)(PlyDomain *, const PlyWord *a, const PlyWord *b, PlyWord *out);
    int (*leq)(PlyDomain *, const PlyWord *a, const PlyWord *b);
};

#endif
