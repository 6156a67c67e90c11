#include "report/json_write.h"

#include "report/numbers.h"
#include "report/text.h"

#include <math.h>

static bool needs_comma(const struct tmk_buffer *out)
{
    char last = out->size ? out->bytes[out->size - 1] : '\n';
    return last != '{' && last != '[' && last != '\n';
}

void tmk_json_key(struct tmk_buffer *out, const char *key)
{
    if (needs_comma(out))
        tmk_put_bytes(out, ", ", key ? 2 : 1);
    if (key) {
        tmk_put_json_text(out, key, strlen(key));
        tmk_put(out, ": ");
    }
}

void tmk_json_line(struct tmk_buffer *out) { tmk_put(out, needs_comma(out) ? ",\n" : "\n"); }

void tmk_json_open(struct tmk_buffer *out, const char *key, char bracket)
{
    tmk_json_key(out, key);
    tmk_put_char(out, bracket);
}

static bool begin_unless_null(struct tmk_buffer *out, const char *key, bool null)
{
    tmk_json_key(out, key);
    if (null)
        tmk_put(out, "null");
    return !null;
}

void tmk_json_text(struct tmk_buffer *out, const char *key, const char *text)
{
    if (begin_unless_null(out, key, !text) && text)
        tmk_put_json_text(out, text, strlen(text));
}

void tmk_json_exact(struct tmk_buffer *out, const char *key, double value)
{
    if (begin_unless_null(out, key, !isfinite(value)))
        tmk_put_exact(out, value);
}

void tmk_json_rounded(struct tmk_buffer *out, const char *key, double value)
{
    if (begin_unless_null(out, key, !isfinite(value)))
        tmk_put_rounded(out, value);
}

void tmk_json_integer(struct tmk_buffer *out, const char *key, uint64_t value)
{
    tmk_json_key(out, key);
    /* Readers take integers as signed. */
    tmk_put_integer(out, value > INT64_MAX ? INT64_MAX : value);
}

void tmk_json_optional(struct tmk_buffer *out, const char *key, int value)
{
    if (begin_unless_null(out, key, value < 0))
        tmk_put_integer(out, value);
}

void tmk_json_bool(struct tmk_buffer *out, const char *key, bool value)
{
    tmk_json_key(out, key);
    tmk_put(out, value ? "true" : "false");
}

void tmk_json_bits(struct tmk_buffer *out, const char *key, unsigned bits, const char *const *names)
{
    if (!bits)
        return;
    tmk_json_open(out, key, '[');
    for (; bits; bits &= bits - 1)
        tmk_json_text(out, nullptr, names[__builtin_ctz(bits)]);
    tmk_put_char(out, ']');
}
