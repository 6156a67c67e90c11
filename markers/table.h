/* An open-addressed set of pointers. Callers probe it themselves, so that comparing is inlined. */
#ifndef TMK_TABLE_H
#define TMK_TABLE_H

#include "markers/arena.h"

#include <stdint.h>

struct tmk_table {
    void **slots;
    uint32_t mask, count;
};

/* Visits the entries that may have this hash. */
#define TMK_FOR_CANDIDATES(entry, table, hash)                                                     \
    for (uint32_t slot_ = (hash); ((entry) = (table)->slots[slot_ & (table)->mask]); slot_++)

bool tmk_table_start(struct tmk_table *table, struct tmk_arena *arena);

/* How many twelfths of its slots a table fills before it grows. A collision costs a mispredicted
 * branch, so memory is spent on the tables that markers consult most. */
enum tmk_filling { TMK_OFTEN_SEARCHED = 4, TMK_SOMETIMES_SEARCHED = 6, TMK_SELDOM_SEARCHED = 10 };

bool tmk_table_add(struct tmk_table *table, struct tmk_arena *arena, enum tmk_filling filling,
                   void *entry, uint32_t (*hash_of)(const void *entry));

/* Both halves of the product, so that every bit of either factor reaches every bit. */
static inline uint64_t tmk_fold(uint64_t a, uint64_t b)
{
    a ^= 0x9e3779b97f4a7c15;
    b ^= 0xc2b2ae3d27d4eb4f;
#ifdef __SIZEOF_INT128__
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    return a * b ^ (a >> 32 | a << 32) * (b >> 32 | b << 32) >> 32;
#endif
}

static inline uint32_t tmk_pair_hash(const void *a, const void *b)
{
    return (uint32_t)tmk_fold((uintptr_t)a, (uintptr_t)b);
}

#endif
