#include "report/buffer.h"

#include "report/store.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool tmk_buffer_grow(struct tmk_buffer *buffer, size_t more)
{
    size_t capacity = TMK_MAX(buffer->size + more, TMK_MAX(64, 2 * buffer->capacity));
    char *bytes =
        buffer->failed || more > SIZE_MAX / 4 ? nullptr : realloc(buffer->bytes, capacity);
    if (!bytes) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void tmk_put_repeated(struct tmk_buffer *buffer, char c, size_t count)
{
    if (count && tmk_buffer_room(buffer, count)) {
        memset(buffer->bytes + buffer->size, c, count);
        buffer->size += count;
    }
}

void tmk_put_format(struct tmk_buffer *buffer, const char *format, ...)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        buffer->failed = true;
        return;
    }
    locale_t programs = uselocale(plain);
    for (size_t needed = 64; tmk_buffer_room(buffer, needed);) {
        size_t room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->bytes + buffer->size, room, format, arguments);
        va_end(arguments);
        if (length < 0 || (size_t)length < room) {
            buffer->failed |= length < 0;
            buffer->size += TMK_MAX(length, 0);
            break;
        }
        needed = (size_t)length + 1;
    }
    uselocale(programs);
    freelocale(plain);
}

/* A whole number is one even varint; anything else is a 1, then its bits. */
void tmk_put_real(struct tmk_buffer *buffer, double value)
{
    if (value >= 0 && value < 9e18 && (double)(uint64_t)value == value) {
        tmk_put_varint(buffer, (uint64_t)value << 1);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    tmk_put_varint(buffer, 1);
    tmk_put_varint(buffer, bits);
}

double tmk_take_real(struct tmk_cursor *cursor)
{
    uint64_t word = tmk_take_varint(cursor);
    if (!(word & 1))
        return (double)(word >> 1);
    double value;
    word = tmk_take_varint(cursor);
    memcpy(&value, &word, sizeof value);
    cursor->failed |= !isfinite(value);
    return isfinite(value) ? value : 0;
}

const char *tmk_take_bytes(struct tmk_cursor *cursor, uint64_t size)
{
    if (size > cursor->left) {
        cursor->failed = true;
        return nullptr;
    }
    const char *bytes = cursor->at;
    cursor->at += size;
    cursor->left -= size;
    return bytes;
}
