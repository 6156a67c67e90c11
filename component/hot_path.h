/* Shorthands for code that runs in every marker. */
#ifndef TMK_HOT_PATH_H
#define TMK_HOT_PATH_H

#include <stdatomic.h>
#include <stdint.h>

#define TMK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TMK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For a word that has one writer, and whose readers need no ordering. */
#define TMK_GET(word) atomic_load_explicit(&(word), memory_order_relaxed)
#define TMK_SET(word, value) atomic_store_explicit(&(word), value, memory_order_relaxed)
#define TMK_ADD(word, amount) TMK_SET(word, TMK_GET(word) + (amount))

static inline uint64_t tmk_larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

#endif
