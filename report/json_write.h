/* Writes JSON straight into a buffer. Jansson, which reads it, would first build a tree of several
 * allocations per value, inside the measured program and while its ranks wait.
 *
 * `key` is null in an array. Commas follow from what the buffer ends with. */
#ifndef TMK_JSON_WRITE_H
#define TMK_JSON_WRITE_H

#include "report/buffer.h"

/* Starts a value. */
void tmk_json_key(struct tmk_buffer *out, const char *key);
/* Puts the next value on a new line. */
void tmk_json_line(struct tmk_buffer *out);

/* `bracket` is { or [. The caller puts its partner. */
void tmk_json_open(struct tmk_buffer *out, const char *key, char bracket);

/* A null pointer and NaN are written as null. */
void tmk_json_text(struct tmk_buffer *out, const char *key, const char *text);
void tmk_json_exact(struct tmk_buffer *out, const char *key, double value);
void tmk_json_rounded(struct tmk_buffer *out, const char *key, double value);
void tmk_json_integer(struct tmk_buffer *out, const char *key, uint64_t value);
/* A negative value is null. */
void tmk_json_optional(struct tmk_buffer *out, const char *key, int value);
void tmk_json_bool(struct tmk_buffer *out, const char *key, bool value);
/* The names of the bits that are set; nothing at all if there are none. */
void tmk_json_bits(struct tmk_buffer *out, const char *key, unsigned bits,
                   const char *const *names);

#endif
