/* Times two pieces of work in turn, in one run, and prints the median of their ratios. */
#ifndef BENCH_H
#define BENCH_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MUST(call) \
    do { \
        int code_ = (int)(call); \
        if (code_) { \
            fprintf(stderr, "%s failed with %d\n", #call, code_); \
            exit(1); \
        } \
    } while (0)

/* Keeps the compiler from removing work whose result is not used. */
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

enum { BENCH_ROUNDS = 21 };

/* Does its work once. */
typedef void (*bench_work)(void);

typedef struct {
    double ours_ns, peer_ns, ratio;
} bench_result;

static inline double bench_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static inline double bench_time_ns(bench_work work, long repeats) {
    const double start = bench_now_ns();
    for (long i = 0; i < repeats; i++) work();
    return (bench_now_ns() - start) / repeats;
}

static inline int bench_order(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double bench_median(double *values, int count) {
    qsort(values, count, sizeof *values, bench_order);
    return values[count / 2];
}

static inline bench_result bench_compare(bench_work ours, bench_work peer, long repeats) {
    double ours_ns[BENCH_ROUNDS], peer_ns[BENCH_ROUNDS], ratios[BENCH_ROUNDS];
    bench_time_ns(ours, repeats);
    bench_time_ns(peer, repeats);
    for (int round = 0; round < BENCH_ROUNDS; round++) {
        ours_ns[round] = bench_time_ns(ours, repeats);
        peer_ns[round] = bench_time_ns(peer, repeats);
        ratios[round] = ours_ns[round] / peer_ns[round];
    }
    bench_result result = {bench_median(ours_ns, BENCH_ROUNDS), bench_median(peer_ns, BENCH_ROUNDS),
                           bench_median(ratios, BENCH_ROUNDS)};
    return result;
}

/* A target of 0 is none. */
static inline void bench_print(const char *work, const char *peer, bench_result result, double target) {
    printf("%-36s %11.0f ns   %-24s %11.0f ns   %6.3fx", work, result.ours_ns, peer, result.peer_ns, result.ratio);
    if (target > 0) printf(", at most %.2fx%s", target, result.ratio > target ? "  MISSED" : "");
    putchar('\n');
    fflush(stdout);
}

#endif
