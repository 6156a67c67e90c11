/* Loops of known length for the arm64 guest, where QEMU counts instructions exactly. */
#ifndef TMK_TESTS_LOOP_H
#define TMK_TESTS_LOOP_H

#include "tests/check.h"
#include "tests/cpus.h"

/* More than a 32-bit counter holds. */
#define PAST_THE_WRAP 4400000000

/* Runs an even number of instructions, at least two. */
static inline void run_instructions([[maybe_unused]] uint64_t count)
{
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #2\n b.ne 1b" : "+r"(count) : : "cc", "memory");
#else
    abort();
#endif
}

/* This thread's read(2) calls so far. */
static inline long count_reads(void)
{
    char line[128];
    long count = -1;
    FILE *file = fopen("/proc/thread-self/io", "re");
    CHECK(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "syscr:", 6) == 0)
            count = strtol(line + 6, nullptr, 10);
    fclose(file);
    return count;
}

/* A timer tick may send a reader down its slower path, so take the least of many. */
static inline double least_count(double (*count_loop)(uint64_t length), uint64_t length)
{
    double least = count_loop(length);
    for (int call = 0; call < 20; call++) {
        double count = count_loop(length);
        least = count < least ? count : least;
    }
    return least;
}

/* Loops must differ by exactly their lengths; the rest is the reader's own few instructions. */
static inline void check_exact_counts(double (*count_loop)(uint64_t length))
{
    double own = least_count(count_loop, 2) - 2;
    CHECK_BETWEEN(own, 1, 10000);
    CHECK_EQUAL(least_count(count_loop, 1000), 1000 + own);
    CHECK_EQUAL(least_count(count_loop, 100002), 100002 + own);
}

/* Prints how many read(2) calls a thousand of these take. */
static inline void print_reads_of(void (*measure)(uint64_t length))
{
    long first = count_reads(), asking = count_reads() - first, before = count_reads();
    for (int call = 0; call < 1000; call++)
        measure(2);
    printf("%ld\n", count_reads() - before - asking);
}

#endif
