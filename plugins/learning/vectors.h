/* The network's inner loops. They keep 64 units in registers while all the rows go by.
 *
 * Each is compiled twice from one body: for any machine, and for AVX2. Both add in the same order
 * and fuse nothing, so they agree to the last bit.
 */

typedef float Lanes __attribute__((vector_size(32), aligned(4), may_alias));
typedef int LaneMask __attribute__((vector_size(32)));

/* A row of weights, and what it is multiplied by. */
typedef struct {
    int row;
    float factor;
} Change;

typedef struct {
    /* Adds the changes to the sums, and returns output . activation(sums). */
    float (*forward)(float *sums, const float *rows, const Change *changes, int count,
                     const float *output, int size);
    /* A step of gradient descent, for the output layer and for the rows that made these sums. */
    void (*backward)(const float *sums, float *rows, const Change *changes, int count,
                     float *output, int size, float step);
} Vectors;

#define LEAK 0.0625f /* the slope below zero, which keeps a unit from dying */
#define ZERO ((Lanes){0})
#define WHERE(mask, lanes) ((Lanes)((mask) & (LaneMask)(lanes)))
/* The activation is x * GAIN(x): a square from 0 to 1, which lets a unit multiply its inputs. */
#define RAMP(x) WHERE(((x) > ZERO) & ((x) < 1), x)
#define GAIN(x) (LEAK + RAMP(x) + WHERE((x) >= 1, ZERO + 1))
#define SLOPE(x) (GAIN(x) + RAMP(x))
#define EACH_VECTOR _Pragma("GCC unroll 8") for (int at = 0; at < 8; at++)
#define VECTOR(floats) ((Lanes *)((floats) + unit))[at]

#define DEFINE_VECTORS(name, TARGET)                                                          \
    TARGET static float name##_forward(float *sums, const float *rows, const Change *changes, \
                                       int count, const float *output, int size) {            \
        Lanes held[8], t = ZERO;                                                              \
        for (int unit = 0; unit < size; unit += 64) {                                         \
            EACH_VECTOR held[at] = VECTOR(sums);                                              \
            for (const Change *c = changes; c < changes + count; c++) {                       \
                EACH_VECTOR held[at] += c->factor * VECTOR(rows + c->row * size);             \
            }                                                                                 \
            EACH_VECTOR VECTOR(sums) = held[at];                                              \
            EACH_VECTOR t += VECTOR(output) * held[at] * GAIN(held[at]);                      \
        }                                                                                     \
        return ((t[0] + t[4]) + (t[1] + t[5])) + ((t[2] + t[6]) + (t[3] + t[7]));             \
    }                                                                                         \
    TARGET static void name##_backward(const float *sums, float *rows, const Change *changes, \
                                       int count, float *output, int size, float step) {      \
        Lanes held[8];                                                                        \
        for (int unit = 0; unit < size; unit += 64) {                                         \
            EACH_VECTOR {                                                                     \
                Lanes sum = VECTOR(sums);                                                     \
                held[at] = step * SLOPE(sum) * VECTOR(output);                                \
                VECTOR(output) += 0.25f * step * sum * GAIN(sum);                             \
            }                                                                                 \
            for (const Change *c = changes; c < changes + count; c++) {                       \
                float *row = rows + c->row * size, factor = c->factor;                        \
                EACH_VECTOR VECTOR(row) += factor * held[at];                                 \
            }                                                                                 \
        }                                                                                     \
    }                                                                                         \
    static const Vectors name = {name##_forward, name##_backward};

DEFINE_VECTORS(portable_vectors, )
#ifdef __x86_64__
DEFINE_VECTORS(avx2_vectors, __attribute__((target("avx2"))))
#endif

static const Vectors *choose_vectors(int portable) {
#ifdef __x86_64__
    if (!portable && __builtin_cpu_supports("avx2")) return &avx2_vectors;
#endif
    return &portable_vectors;
}
