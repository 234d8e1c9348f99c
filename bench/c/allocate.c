/*
 * The allocation sweep of a projected Gamma mixture in C, as a yardstick for
 * BenchmarkAllocate in internal/vec: the same sizes, blocks and steps, with glibc's
 * AVX2 log and exp. It prints nanoseconds per row and cluster.
 *
 *   gcc -O3 -mavx2 -mfma -o allocate bench/c/allocate.c -lmvec -lm && ./allocate
 *   go test -run '^$' -bench Allocate ./internal/vec
 *
 * The sizes are compile-time constants here, which favours C.
 */
#include <immintrin.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { ROWS = 16384, BLOCK = 256, DIM = 2, CLUSTERS = 8, LANES = 4 };

/* libmvec's four-lane functions, under their names in the vector ABI. */
__m256d log4(__m256d) __asm__("_ZGVdN4v_log");
__m256d exp4(__m256d) __asm__("_ZGVdN4v_exp");

struct cluster {
    double constant, total, power[DIM], rate[DIM];
};

static _Alignas(32) double log_y[DIM][ROWS], y[DIM][ROWS];
static _Alignas(32) double weights[CLUSTERS][BLOCK], top[BLOCK], sums[BLOCK], u[BLOCK];
static struct cluster clusters[CLUSTERS];
static int32_t labels[ROWS];

static uint64_t state[4] = {0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb, 1};

static uint64_t rotate(uint64_t x, int k) { return x << k | x >> (64 - k); }

/* xoshiro256++, mapped to (0, 1). */
static inline double uniform(void) {
    uint64_t a = state[0], b = state[1], c = state[2] ^ a, d = state[3] ^ b;
    uint64_t bits = rotate(a + state[3], 23) + a;
    state[0] = a ^ d;
    state[1] = b ^ c;
    state[2] = c ^ b << 17;
    state[3] = rotate(d, 45);
    return (double)(int64_t)(bits >> 11 | 1) * 0x1p-53;
}

static void set_up(void) {
    for (int i = 0; i < ROWS; i++) {
        double angle = uniform() * M_PI / 2;
        y[0][i] = cos(angle);
        y[1][i] = sin(angle);
        for (int d = 0; d < DIM; d++) log_y[d][i] = log(y[d][i]);
    }
    for (struct cluster *c = clusters; c < clusters + CLUSTERS; c++) {
        for (int d = 0; d < DIM; d++) {
            double shape = 1 + 20 * uniform();
            c->power[d] = shape - 1;
            c->rate[d] = 0.5 + uniform();
            c->total += shape;
            c->constant += shape * log(c->rate[d]) - lgamma(shape);
        }
        c->constant += lgamma(c->total);
    }
}

static void log_densities(double *dst, const struct cluster *c, int lo) {
    for (int i = 0; i < BLOCK; i += LANES) {
        __m256d inner = c->rate[0] * _mm256_load_pd(&y[0][lo + i]);
        for (int d = 1; d < DIM; d++) inner += c->rate[d] * _mm256_load_pd(&y[d][lo + i]);
        __m256d value = c->constant - c->total * log4(inner);
        for (int d = 0; d < DIM; d++) value += c->power[d] * _mm256_load_pd(&log_y[d][lo + i]);
        _mm256_store_pd(dst + i, value);
    }
}

static void softmax(void) {
    for (int i = 0; i < BLOCK; i += LANES) {
        __m256d most = _mm256_load_pd(&weights[0][i]);
        for (int k = 1; k < CLUSTERS; k++) most = _mm256_max_pd(most, _mm256_load_pd(&weights[k][i]));
        _mm256_store_pd(top + i, most);
    }
    /* The floor keeps libmvec off its scalar path for results that underflow. */
    const __m256d lowest = _mm256_set1_pd(-700);
    for (int k = 0; k < CLUSTERS; k++) {
        for (int i = 0; i < BLOCK; i += LANES) {
            __m256d x = _mm256_load_pd(&weights[k][i]) - _mm256_load_pd(top + i);
            _mm256_store_pd(&weights[k][i], exp4(_mm256_max_pd(x, lowest)));
        }
    }
}

static void choose(int32_t *dst) {
    for (int i = 0; i < BLOCK; i += LANES) {
        __m256d running[CLUSTERS], count = _mm256_setzero_pd();
        running[0] = _mm256_load_pd(&weights[0][i]);
        for (int k = 1; k < CLUSTERS; k++) running[k] = running[k - 1] + _mm256_load_pd(&weights[k][i]);
        __m256d target = running[CLUSTERS - 1] * _mm256_load_pd(u + i);
        for (int k = 0; k < CLUSTERS - 1; k++)
            count += _mm256_and_pd(_mm256_cmp_pd(running[k], target, _CMP_LE_OQ), _mm256_set1_pd(1));
        _mm256_store_pd(sums + i, running[CLUSTERS - 1]);
        _mm_storeu_si128((__m128i *)(dst + i), _mm256_cvttpd_epi32(count));
    }
}

static void sweep(void) {
    for (int lo = 0; lo < ROWS; lo += BLOCK) {
        for (int k = 0; k < CLUSTERS; k++) log_densities(weights[k], &clusters[k], lo);
        softmax();
        for (int i = 0; i < BLOCK; i++) u[i] = uniform();
        choose(labels + lo);
    }
}

static double seconds(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(void) {
    set_up();
    sweep();
    double start = seconds(), elapsed, sweeps = 0;
    do {
        sweep();
        sweeps++;
    } while ((elapsed = seconds() - start) < 1);

    /* Using the results stops the compiler from dropping the work. */
    double check = 0;
    for (int i = 0; i < ROWS; i++) check += labels[i] + sums[i % BLOCK];
    printf("%.3f ns/row/cluster\n", 1e9 * elapsed / (sweeps * ROWS * CLUSTERS));
    return !(check > 0);
}
