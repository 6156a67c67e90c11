/* A loop of known length for the arm64 guest, where QEMU counts instructions exactly. */
#ifndef TMK_TESTS_LOOP_H
#define TMK_TESTS_LOOP_H

#include <stdint.h>

/* Runs an even number of instructions, at least two. */
static inline void run_instructions(uint64_t count)
{
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #2\n b.ne 1b" : "+r"(count) : : "cc", "memory");
#else
    (void)count;
    __builtin_trap();
#endif
}

#endif
