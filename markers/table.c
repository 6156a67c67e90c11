#include "markers/table.h"

enum { FIRST_SIZE = 64 };

static bool allocate(struct tmk_table *table, struct tmk_arena *arena, uint32_t size)
{
    *table = (struct tmk_table){tmk_arena_take(arena, size * sizeof(void *)), size - 1, 0};
    return table->slots;
}

static void place(struct tmk_table *table, void *entry, uint32_t hash)
{
    while (table->slots[hash & table->mask])
        hash++;
    table->slots[hash & table->mask] = entry;
    table->count++;
}

bool tmk_table_start(struct tmk_table *table, struct tmk_arena *arena)
{
    return allocate(table, arena, FIRST_SIZE);
}

bool tmk_table_add(struct tmk_table *table, struct tmk_arena *arena, enum tmk_filling filling,
                   void *entry, uint32_t (*hash_of)(const void *entry))
{
    uint32_t size = table->mask + 1;
    if (table->count >= size / 12 * filling) {
        struct tmk_table larger;
        if (!allocate(&larger, arena, 2 * size))
            return false;
        for (uint32_t slot = 0; slot < size; slot++)
            if (table->slots[slot])
                place(&larger, table->slots[slot], hash_of(table->slots[slot]));
        tmk_arena_discard(table->slots, size * sizeof(void *));
        *table = larger;
    }
    place(table, entry, hash_of(entry));
    return true;
}
