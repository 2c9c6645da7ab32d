/* The side of a program that resnet50.py compares with ONNX Runtime. */
#ifndef BENCH_RESNET50_H
#define BENCH_RESNET50_H

#include <sys/resource.h>

#include "bench.h"

/* For each line of input: does the work, and prints its nanoseconds and the peak KiB of the process so far. */
static inline void resnet50_serve(bench_work work) {
    while (getchar() != EOF) {
        const double spent = bench_time_ns(work, 1);
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("%.0f %ld\n", spent, usage.ru_maxrss);
        fflush(stdout);
    }
}

#endif
