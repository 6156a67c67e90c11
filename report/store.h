/* The containers that a profile is made of. Each is ready for use when zeroed. */
#ifndef TMK_REPORT_STORE_H
#define TMK_REPORT_STORE_H

#include <stddef.h>
#include <stdint.h>

/* Grows an array so that it has room for `count` items; the new room is zeroed. */
bool tmk_grow(void *array_pointer, size_t *capacity, size_t count, size_t item_size);
#define TMK_RESERVE(array, capacity, count)                                                        \
    ((size_t)(count) <= (capacity) || tmk_grow(&(array), &(capacity), (count), sizeof *(array)))

#define TMK_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define TMK_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define TMK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TMK_MAX(a, b) ((a) > (b) ? (a) : (b))

/* qsort, for an array that may be empty and null. */
void tmk_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *));

uint64_t tmk_hash_bytes(const void *bytes, size_t length);

/* A map from a pair of words to a number. */
struct tmk_index {
    struct tmk_index_slot *slots;
    size_t count, capacity;
};

/* The key's number. A new key is given `fresh`. -1 when memory runs out. */
int tmk_index_intern(struct tmk_index *index, uint64_t first, uint64_t second, int fresh);
/* The key's number, or -1. */
int tmk_index_find(const struct tmk_index *index, uint64_t first, uint64_t second);
void tmk_index_free(struct tmk_index *index);

/* Holds each text once, so that equal texts are equal pointers. */
struct tmk_text_pool {
    struct tmk_index index;
    const char **texts;
    size_t count, capacity;
};

/* The pool's copy, which is terminated and may hold zero bytes too. Null when memory runs out. */
const char *tmk_text_pool_add(struct tmk_text_pool *pool, const char *bytes, size_t length);
void tmk_text_pool_free(struct tmk_text_pool *pool);

/* For pooled texts only. The number is the text's place in its pool. */
size_t tmk_text_length(const char *text);
size_t tmk_text_number(const char *text);
int tmk_text_compare(const char *a, const char *b);

#endif
