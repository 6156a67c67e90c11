#include "report/text.h"

#include "report/store.h"

enum { RAW_BYTES = 0xef00 };

/* The length of the UTF-8 character at `text`, or 0. mbrtowc would depend on the locale. */
static size_t decode(const char *text, size_t left, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = *text;
    *character = first;
    if (first < 0x80)
        return 1;
    size_t length = first < 0xc0 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : first < 0xf8 ? 4 : 0;
    if (!length || length > left)
        return 0;
    uint32_t code = first & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return 0;
    *character = code;
    return length;
}

static bool within(uint32_t code, uint32_t first, uint32_t last)
{
    return code >= first && code <= last;
}

/* Controls, and the invisible characters that break lines or change the direction of writing. */
static bool is_hidden(uint32_t code)
{
    return code < ' ' || within(code, 0x7f, 0x9f) || within(code, 0x200e, 0x200f) ||
           within(code, 0x2028, 0x202e) || within(code, 0x2066, 0x2069) || code == 0xfeff;
}

static void put_hex(struct tmk_buffer *out, const char *prefix, unsigned char byte)
{
    tmk_put(out, prefix);
    tmk_put_char(out, "0123456789abcdef"[byte >> 4]);
    tmk_put_char(out, "0123456789abcdef"[byte & 15]);
}

/* Writes one character, and returns how many bytes it took. */
static size_t put_character(struct tmk_buffer *out, const char *text, size_t left)
{
    uint32_t code;
    size_t length = decode(text, left, &code);
    if (length && !is_hidden(code)) {
        tmk_put_bytes(out, text, length);
        return length;
    }
    if (code == '\n' || code == '\t')
        tmk_put(out, code == '\n' ? "\\n" : "\\t");
    else
        put_hex(out, "\\x", *text);
    return 1;
}

void tmk_put_visible(struct tmk_buffer *out, const char *text, size_t length, char separator)
{
    for (size_t at = 0; at < length;) {
        if (text[at] == ' ' && (at == 0 || at == length - 1)) {
            put_hex(out, "\\x", text[at++]);
            continue;
        }
        if (text[at] == '\\' || (separator && text[at] == separator))
            tmk_put_char(out, '\\');
        at += put_character(out, text + at, length - at);
    }
}

void tmk_put_prose(struct tmk_buffer *out, const char *text)
{
    for (size_t at = 0, length = strlen(text); at < length;)
        at += put_character(out, text[at] == '\n' ? " " : text + at, length - at);
}

size_t tmk_visible_width(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t taken = decode(text + at, length - at, &code);
        at += taken ? taken : 1;
        if (code < 0x300)
            width++;
        else if (within(code, 0x2e80, 0xa4cf) || within(code, 0xac00, 0xd7a3) ||
                 within(code, 0xff00, 0xff60) || within(code, 0x1f300, 0x3fffd))
            width += 2;
        else
            width += !within(code, 0x300, 0x36f);
    }
    return width;
}

void tmk_put_paragraph(struct tmk_buffer *out, struct tmk_buffer *text, size_t width, size_t indent)
{
    size_t column = 0;
    for (size_t at = 0, end; at < text->size; at = end) {
        size_t word = at;
        while (word < text->size && text->bytes[word] == ' ')
            word++;
        for (end = word; end < text->size && text->bytes[end] != ' ';)
            end++;
        if (column > indent && column + tmk_visible_width(text->bytes + at, end - at) > width) {
            tmk_put_char(out, '\n');
            tmk_put_repeated(out, ' ', column = indent);
            at = word;
        }
        tmk_put_bytes(out, text->bytes + at, end - at);
        column += tmk_visible_width(text->bytes + at, end - at);
    }
    tmk_put_char(out, '\n');
    out->failed |= text->failed;
    text->size = 0;
}

static bool is_plain_json(unsigned char c)
{
    return c >= ' ' && c < 0x7f && c != '"' && c != '\\' && c != '<';
}

void tmk_put_json_text(struct tmk_buffer *out, const char *text, size_t length)
{
    tmk_put_char(out, '"');
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t run = 0;
        while (at + run < length && is_plain_json(text[at + run]))
            run++;
        if (!run && (run = decode(text + at, length - at, &code)) &&
            (is_hidden(code) ? code < 0x80 : code < 0x80 || within(code, 0xef80, 0xefff)))
            run = 0;
        tmk_put_bytes(out, text + at, run);
        at += run;
        if (run)
            continue;
        unsigned char byte = text[at++];
        if (byte == '"' || byte == '\\')
            tmk_put_bytes(out, (char[]){'\\', (char)byte}, 2);
        else
            put_hex(out, byte < 0x80 ? "\\u00" : "\\uef", byte);
    }
    tmk_put_char(out, '"');
}

void tmk_put_original_bytes(struct tmk_buffer *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        const char *lead = memchr(text + at, 0xee, length - at);
        size_t plain = lead ? (size_t)(lead - text) - at : length - at;
        tmk_put_bytes(out, text + at, plain);
        if ((at += plain) == length)
            break;
        uint32_t code;
        bool raw = decode(lead, length - at, &code) && within(code, 0xef80, 0xefff);
        tmk_put_char(out, raw ? (char)(code - RAW_BYTES) : *lead);
        at += raw ? 3 : 1;
    }
}

static bool needs_apostrophe(const char *text, size_t length)
{
    static const char *const missing[] = {"NA",   "N/A",      "n/a",    "NaN",    "nan",
                                          "NULL", "null",     "None",   "<NA>",   "#N/A",
                                          "#NA",  "#N/A N/A", "1.#IND", "1.#QNAN"};
    for (size_t i = 0; length <= 8 && i < TMK_COUNT_OF(missing); i++)
        if (strlen(missing[i]) == length && !memcmp(text, missing[i], length))
            return true;
    return length && strchr("=+-@'", *text);
}

void tmk_put_csv_text(struct tmk_buffer *out, const char *text, size_t length)
{
    /* Some spreadsheets split at semicolons. */
    bool quoted = length && (memchr(text, ',', length) || memchr(text, '"', length) ||
                             memchr(text, ';', length));
    tmk_put_repeated(out, '"', quoted);
    tmk_put_repeated(out, '\'', needs_apostrophe(text, length));
    for (size_t at = 0; at < length; at++)
        tmk_put_repeated(out, text[at], text[at] == '"' ? 2 : 1);
    tmk_put_repeated(out, '"', quoted);
}
