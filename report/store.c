#include "report/store.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool tmk_grow(void *array_pointer, size_t *capacity, size_t count, size_t item_size)
{
    if (count > INT_MAX)
        return false;
    size_t grown = TMK_MAX(count, 2 * *capacity);
    char *items;
    memcpy(&items, array_pointer, sizeof items);
    if (!(items = reallocarray(items, grown, item_size)))
        return false;
    memset(items + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(array_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}

void tmk_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}

static uint64_t scramble(uint64_t word)
{
    word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return word ^ word >> 32;
}

uint64_t tmk_hash_bytes(const void *bytes, size_t length)
{
    uint64_t hash = scramble(length);
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, TMK_MIN(sizeof word, length - at));
        hash = scramble(hash ^ word);
    }
    return hash;
}

struct tmk_index_slot {
    uint64_t first, second;
    int number;
    bool used;
};

static struct tmk_index_slot *slot_for(const struct tmk_index *index, uint64_t first,
                                       uint64_t second)
{
    for (size_t at = scramble(scramble(first) + second);; at++) {
        struct tmk_index_slot *slot = &index->slots[at & (index->capacity - 1)];
        if (!slot->used || (slot->first == first && slot->second == second))
            return slot;
    }
}

static bool widen(struct tmk_index *index)
{
    struct tmk_index wider = {.count = index->count, .capacity = TMK_MAX(32, 2 * index->capacity)};
    if (!(wider.slots = calloc(wider.capacity, sizeof *wider.slots)))
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].used)
            *slot_for(&wider, index->slots[i].first, index->slots[i].second) = index->slots[i];
    free(index->slots);
    *index = wider;
    return true;
}

int tmk_index_intern(struct tmk_index *index, uint64_t first, uint64_t second, int fresh)
{
    if (index->count >= index->capacity / 4 * 3 && !widen(index))
        return -1;
    struct tmk_index_slot *slot = slot_for(index, first, second);
    if (!slot->used) {
        *slot = (struct tmk_index_slot){first, second, fresh, true};
        index->count++;
    }
    return slot->number;
}

int tmk_index_find(const struct tmk_index *index, uint64_t first, uint64_t second)
{
    const struct tmk_index_slot *slot = index->count ? slot_for(index, first, second) : nullptr;
    return slot && slot->used ? slot->number : -1;
}

void tmk_index_free(struct tmk_index *index) { free(index->slots); }

struct pooled {
    size_t length, number;
    char bytes[];
};

static struct pooled *holder(const char *text)
{
    return (struct pooled *)((uintptr_t)text - offsetof(struct pooled, bytes));
}

size_t tmk_text_length(const char *text) { return holder(text)->length; }

size_t tmk_text_number(const char *text) { return holder(text)->number; }

int tmk_text_compare(const char *a, const char *b)
{
    if (a == b)
        return 0;
    size_t a_length = tmk_text_length(a), b_length = tmk_text_length(b);
    int order = memcmp(a, b, TMK_MIN(a_length, b_length));
    return order ? order : TMK_COMPARE(a_length, b_length);
}

const char *tmk_text_pool_add(struct tmk_text_pool *pool, const char *bytes, size_t length)
{
    /* Texts with one hash take keys (hash, 0), (hash, 1) and so on. */
    uint64_t hash = tmk_hash_bytes(bytes, length), attempt = 0;
    for (int found; (found = tmk_index_find(&pool->index, hash, attempt)) >= 0; attempt++) {
        const char *text = pool->texts[found];
        if (tmk_text_length(text) == length && (!length || !memcmp(text, bytes, length)))
            return text;
    }
    struct pooled *copy = malloc(sizeof *copy + length + 1);
    if (!copy || !TMK_RESERVE(pool->texts, pool->capacity, pool->count + 1) ||
        tmk_index_intern(&pool->index, hash, attempt, pool->count) < 0) {
        free(copy);
        return nullptr;
    }
    *copy = (struct pooled){length, pool->count};
    if (length)
        memcpy(copy->bytes, bytes, length);
    copy->bytes[length] = '\0';
    return pool->texts[pool->count++] = copy->bytes;
}

void tmk_text_pool_free(struct tmk_text_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free(holder(pool->texts[i]));
    free(pool->texts);
    tmk_index_free(&pool->index);
}
