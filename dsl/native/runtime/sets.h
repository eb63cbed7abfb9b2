/* Sets of cells: one word, a 128-bit integer, or a vector of words. All take & | ^ ~. */

typedef long long Int;
#define INLINE static inline __attribute__((always_inline, unused))
#define COLD static __attribute__((noinline, cold, unused))
#define SHARED static __attribute__((noinline, unused))
#if INLINED
#define HOT INLINE
#else
#define HOT static inline __attribute__((unused))
#endif
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* The place of the n-th set bit, counted from 0. Early Zen cores have a slow pdep. */
INLINE int nth_bit(PlyWord word, int n) {
#if defined(__BMI2__) && !defined(PLY_PORTABLE) && !defined(__znver1__) && !defined(__znver2__)
    return __builtin_ctzll(__builtin_ia32_pdep_di(1ull << n, word));
#else
    while (n--) word &= word - 1;
    return __builtin_ctzll(word);
#endif
}

#if WORDS <= 2

#if WORDS == 1
typedef PlyWord Set;
#else
typedef unsigned __int128 Set __attribute__((aligned(8)));
#define WORDS_OF(low, high) ((unsigned __int128)(high) << 64 | (low))
#endif

INLINE PlyWord word_of(Set set, int word) { return (PlyWord)(set >> 64 * word % (64 * WORDS)); }
INLINE Set set_of_word(PlyWord word) { return word; }
INLINE Set all_if(Int condition) { return (Set)-condition; }
INLINE Set single(Int cell) { return (Set)1 << cell; }
INLINE Set up(Set set, int by) { return by < 64 * WORDS ? set << by : 0; }
INLINE Set down(Set set, int by) { return by < 64 * WORDS ? set >> by : 0; }
INLINE int any(Set set) { return set != 0; }
INLINE int holds(Set set, Int cell) { return (int)(set >> cell) & 1; }
INLINE Set without_lowest(Set set) { return set & (set - 1); }
INLINE Set up_to_lowest(Set set) { return set ^ (set - 1); }

#if WORDS == 1
INLINE int count(Set set) { return __builtin_popcountll(set); }
INLINE int lowest(Set set) { return __builtin_ctzll(set); }
INLINE int highest(Set set) { return 63 - __builtin_clzll(set); }
INLINE int nth(Set set, int n) { return nth_bit(set, n); }
#else
INLINE int count(Set set) {
    return __builtin_popcountll(word_of(set, 0)) + __builtin_popcountll(word_of(set, 1));
}
INLINE int lowest(Set set) {
    PlyWord low = word_of(set, 0), in_high = -(PlyWord)!low;
    return __builtin_ctzll(low | (word_of(set, 1) & in_high)) + (int)(in_high & 64);
}
INLINE int highest(Set set) {
    PlyWord high = word_of(set, 1), in_low = -(PlyWord)!high;
    return 127 - __builtin_clzll(high | (word_of(set, 0) & in_low)) - (int)(in_low & 64);
}
INLINE int nth(Set set, int n) {
    PlyWord low = word_of(set, 0);
    int below = __builtin_popcountll(low);
    Int in_high = -(Int)(n >= below);
    return nth_bit(low ^ ((low ^ word_of(set, 1)) & in_high), n - (below & in_high)) + (in_high & 64);
}
#endif

INLINE Set down_to_highest(Set set) { return ~(Set)0 << highest(set | 1); }

#else

typedef PlyWord Set __attribute__((vector_size(8 * WORDS), aligned(8)));
#define WORDS_OF(...) {__VA_ARGS__}
#define EACH_WORD _Pragma("GCC unroll 8") for (int at = 0; at < WORDS; at++)
/* On the largest boards, calls keep the code, and the time to compile it, small. */
#if WORDS <= 8
#define WIDE INLINE
#else
#define WIDE SHARED
#endif

INLINE PlyWord word_of(Set set, int word) { return set[word]; }
INLINE Set set_of_word(PlyWord word) { return (Set){word}; }
INLINE Set all_if(Int condition) { return (Set){0} - (PlyWord)condition; }
INLINE int holds(Set set, Int cell) { return set[cell >> 6] >> (cell & 63) & 1; }

WIDE Set single(Int cell) {
    Set places;
    EACH_WORD places[at] = at;
    return (Set)(places == (PlyWord)(cell >> 6)) & 1ull << (cell & 63);
}
WIDE Set words_up(Set set, int by) {
    Set moved;
    EACH_WORD moved[at] = at >= by && at - by < WORDS ? set[(at - by) & (WORDS - 1)] : 0;
    return moved;
}
WIDE Set up(Set set, int by) {
    Set moved = words_up(set, by / 64);
    return by % 64 ? moved << by % 64 | words_up(set, by / 64 + 1) >> (64 - by % 64) : moved;
}
WIDE Set down(Set set, int by) {
    Set moved = words_up(set, -(by / 64));
    return by % 64 ? moved >> by % 64 | words_up(set, -(by / 64) - 1) << (64 - by % 64) : moved;
}
WIDE int any(Set set) {
    PlyWord found = 0;
    EACH_WORD found |= set[at];
    return found != 0;
}
WIDE int count(Set set) {
    int total = 0;
    EACH_WORD total += __builtin_popcountll(set[at]);
    return total;
}
WIDE int nth(Set set, int n) {
    int word = 0, before = 0, total = 0;
    EACH_WORD {
        total += __builtin_popcountll(set[at]);
        word += total <= n;
        before = total <= n ? total : before;
    }
    return 64 * word + nth_bit(set[word], n - before);
}
WIDE int lowest(Set set) {
    int word = 0;
    while (!set[word]) word++;
    return 64 * word + __builtin_ctzll(set[word]);
}
WIDE int highest(Set set) {
    int word = WORDS - 1;
    while (!set[word]) word--;
    return 64 * word + 63 - __builtin_clzll(set[word]);
}
WIDE Set below(Int cell) {
    Set places;
    EACH_WORD places[at] = at;
    PlyWord word = cell >> 6;
    return (Set)(places < word) | ((Set)(places == word) & ((1ull << (cell & 63)) - 1));
}
INLINE Set without_lowest(Set set) { return set & ~single(lowest(set)); }
INLINE Set up_to_lowest(Set set) { return any(set) ? below(lowest(set) + 1) : all_if(1); }
INLINE Set down_to_highest(Set set) { return ~below(highest(set | single(0))); }

#endif

/* One plane of the board, after the piece on `from` has replaced whatever was on `to`. */
INLINE Set carried(Set plane, Int from, Int to) {
    return (plane & ~(single(from) | single(to))) | (single(to) & all_if(holds(plane, from)));
}
