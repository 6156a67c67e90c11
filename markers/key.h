/* A region's name as two words and a length, which settle equality for up to 16 bytes. No byte
 * outside the name is read. */
#ifndef TMK_KEY_H
#define TMK_KEY_H

#include "component/hot_path.h"
#include "markers/table.h"

#include <string.h>

#define TMK_INLINE [[gnu::always_inline]] static inline

enum { TMK_SHORT_NAME = 16 };

struct tmk_key {
    uint64_t head, tail;
    size_t length;
};

TMK_INLINE size_t tmk_length_of(const char *text) { return text ? strlen(text) : 0; }

TMK_INLINE uint64_t tmk_load(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* For a length of at least 1. */
TMK_INLINE struct tmk_key tmk_key_of(const char *text, size_t length)
{
    if (length >= 8)
        return (struct tmk_key){tmk_load(text, 8), tmk_load(text + length - 8, 8), length};
    if (length >= 4)
        return (struct tmk_key){tmk_load(text, 4), tmk_load(text + length - 4, 4), length};
    return (struct tmk_key){(uint8_t)text[0] | (unsigned)(uint8_t)text[length / 2] << 8,
                            (uint8_t)text[length - 1], length};
}

TMK_INLINE bool tmk_same_key(const struct tmk_key *known, struct tmk_key key)
{
    return known->head == key.head && known->tail == key.tail && known->length == key.length;
}

TMK_INLINE uint32_t tmk_hash_name(struct tmk_key key, const char *text)
{
    uint64_t hash = tmk_fold(key.head, key.tail + key.length);
    if (key.length <= TMK_SHORT_NAME)
        return (uint32_t)hash;
    /* A sum of independent products, which the CPU works on side by side. */
    const char *last = text + key.length - 16;
    for (size_t at = 0; text + at < last; at += 16)
        hash += tmk_fold(tmk_load(text + at, 8) + at, tmk_load(text + at + 8, 8));
    return (uint32_t)tmk_fold(hash, tmk_load(last, 8));
}

#endif
