/* Bytes that grow as they are written, and a cursor that reads them back. Both remember a failure
 * and go on harmlessly, so that callers check once, at the end. */
#ifndef TMK_REPORT_BUFFER_H
#define TMK_REPORT_BUFFER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define TMK_FORMAT_AT(format_at) [[gnu::format(printf, format_at, format_at + 1)]]

struct tmk_buffer {
    char *bytes; /* the owner frees them */
    size_t size, capacity;
    bool failed;
};

bool tmk_buffer_grow(struct tmk_buffer *buffer, size_t more);

static inline bool tmk_buffer_room(struct tmk_buffer *buffer, size_t more)
{
    return (buffer->bytes && buffer->capacity - buffer->size >= more) ||
           tmk_buffer_grow(buffer, more);
}

static inline void tmk_put_bytes(struct tmk_buffer *buffer, const void *bytes, size_t size)
{
    if (bytes && size && tmk_buffer_room(buffer, size)) {
        memcpy(buffer->bytes + buffer->size, bytes, size);
        buffer->size += size;
    }
}

static inline void tmk_put_char(struct tmk_buffer *buffer, char c) { tmk_put_bytes(buffer, &c, 1); }

static inline void tmk_put(struct tmk_buffer *buffer, const char *text)
{
    tmk_put_bytes(buffer, text, strlen(text));
}

void tmk_put_repeated(struct tmk_buffer *buffer, char c, size_t count);

/* Writes numbers as the C locale does, whatever the program's locale is. */
TMK_FORMAT_AT(2) void tmk_put_format(struct tmk_buffer *buffer, const char *format, ...);

/* Seven bits to a byte, low bits first. */
static inline void tmk_put_varint(struct tmk_buffer *buffer, uint64_t value)
{
    if (!tmk_buffer_room(buffer, 10))
        return;
    char *at = buffer->bytes + buffer->size;
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    buffer->size = at - buffer->bytes;
}

void tmk_put_real(struct tmk_buffer *buffer, double value);

struct tmk_cursor {
    const char *at;
    size_t left;
    bool failed;
};

static inline uint64_t tmk_take_varint(struct tmk_cursor *cursor)
{
    uint64_t value = 0;
    for (int shift = 0; cursor->left && shift < 64; shift += 7) {
        unsigned char byte = *cursor->at++;
        cursor->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->failed = true;
    return 0;
}

double tmk_take_real(struct tmk_cursor *cursor);
/* Null if there are fewer. */
const char *tmk_take_bytes(struct tmk_cursor *cursor, uint64_t size);

#endif
