#include "report/json_read.h"

#include "report/file.h"
#include "report/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Stops at a zero byte, which JSON never has, so that a large binary file is refused at once. */
static bool read_file(const char *path, struct tmk_buffer *content)
{
    enum { STEP = 1 << 16 };
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    for (size_t got = STEP; got == STEP && tmk_buffer_room(content, STEP); content->size += got) {
        got = fread(content->bytes + content->size, 1, STEP, file);
        if (memchr(content->bytes + content->size, 0, got)) {
            content->size += got;
            break;
        }
    }
    int cause = content->failed ? ENOMEM : errno;
    bool whole = !ferror(file) && !content->failed;
    fclose(file);
    errno = cause;
    return whole;
}

static bool starts_with(const char *bytes, size_t size, const char *start)
{
    return size >= strlen(start) && !memcmp(bytes, start, strlen(start));
}

static json_t *parse(const char *path, const char *bytes, size_t size, const char *noun,
                     char *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t skipped = starts_with(bytes, size, byte_order_mark) ? strlen(byte_order_mark) : 0;
    json_error_t fault;
    json_t *document = json_loadb(bytes + skipped, size - skipped,
                                  JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &fault);
    if (document)
        return document;
    while (skipped < size && bytes[skipped] && strchr(" \t\r\n", bytes[skipped]))
        skipped++;
    if (skipped == size)
        tmk_fail(error, "%s is empty", path);
    else if (starts_with(bytes, size, "\x1f\x8b"))
        tmk_fail(error, "%s is compressed; unpack it with gunzip", path);
    else if (starts_with(bytes, size, "\xff\xfe") || starts_with(bytes, size, "\xfe\xff"))
        tmk_fail(error, "%s is UTF-16; save it as UTF-8", path);
    else if (bytes[skipped] != '{')
        tmk_fail(error, "%s is not a tallymark %s: it does not start with {", path, noun);
    else if (json_error_code(&fault) == json_error_out_of_memory)
        tmk_fail(error, "there is not enough memory to read %s", path);
    else if (json_error_code(&fault) == json_error_premature_end_of_input ||
             (json_error_code(&fault) != json_error_end_of_input_expected &&
              (size_t)fault.position + 3 >= size && bytes[size - 1] != '\n'))
        tmk_fail(error, "%s is truncated: it ends in the middle of line %d", path, fault.line);
    else
        tmk_fail(error, "%s is damaged: line %d, column %d: %s", path, fault.line, fault.column,
                 fault.text);
    return NULL;
}

static bool is_readable(struct tmk_json_reader *reader, json_t *document, const char *format,
                        int version, const char *noun)
{
    const char *found = json_string_value(json_object_get(document, "format"));
    if (!found || strcmp(found, format) != 0)
        return tmk_fail(reader->error, "%s is not a tallymark %s: its \"format\" is not \"%s\"",
                        reader->path, noun, format);
    uint64_t written = tmk_json_get_count(reader, document, "version", INT32_MAX, 0);
    if (written > (uint64_t)version)
        return tmk_fail(
            reader->error,
            "%s is a newer %s, of version %d; this tallymark reads up to version %d, so "
            "upgrade it",
            reader->path, noun, (int)written, version);
    return tmk_json_expect(reader, written > 0, "version", "a number from 1 up");
}

json_t *tmk_json_begin(struct tmk_json_reader *reader, const char *path, const char *format,
                       int version, const char *noun, char error[TMK_ERROR_SIZE])
{
    *reader =
        (struct tmk_json_reader){.path = path, .error = error, .section = "the file", .item = -1};
    struct tmk_buffer content = {0};
    json_t *document = NULL;
    int cause = EINVAL;
    if (read_file(path, &content)) {
        document = parse(path, content.bytes, content.size, noun, error);
    } else {
        cause = errno;
        tmk_fail(error, "cannot read %s: %m", path);
    }
    free(content.bytes);
    if (document && is_readable(reader, document, format, version, noun))
        return document;
    json_decref(document);
    errno = cause;
    return NULL;
}

bool tmk_json_end(struct tmk_json_reader *reader, json_t *document)
{
    json_decref(document);
    free(reader->text.bytes);
    if (reader->text.failed)
        return tmk_fail(reader->error, "there is not enough memory to read %s", reader->path);
    return !reader->failed;
}

bool tmk_json_expect(struct tmk_json_reader *reader, bool condition, const char *key,
                     const char *expected)
{
    if (condition || reader->failed)
        return condition;
    char item[32] = "", subject[96] = "a value";
    if (reader->item >= 0)
        snprintf(item, sizeof item, "[%ld]", reader->item);
    if (key)
        snprintf(subject, sizeof subject, "\"%.80s\"", key);
    reader->failed = true;
    return tmk_fail(reader->error, "%s is damaged: in %s%s, %s should be %s", reader->path,
                    reader->section, item, subject, expected);
}

static json_t *member(json_t *object, const char *key)
{
    json_t *value = key ? json_object_get(object, key) : object;
    return json_is_null(value) ? NULL : value;
}

static const char *type_name(json_type type)
{
    return type == JSON_OBJECT ? "an object" : type == JSON_ARRAY ? "a list" : "a string";
}

json_t *tmk_json_get(struct tmk_json_reader *reader, json_t *object, const char *key,
                     json_type type)
{
    json_t *value = member(object, key);
    return value && tmk_json_expect(reader, json_typeof(value) == type, key, type_name(type))
               ? value
               : NULL;
}

json_t *tmk_json_need(struct tmk_json_reader *reader, json_t *object, const char *key,
                      json_type type)
{
    json_t *value = tmk_json_get(reader, object, key, type);
    tmk_json_expect(reader, value, key, type_name(type));
    return value;
}

double tmk_json_get_number(struct tmk_json_reader *reader, json_t *object, const char *key,
                           double otherwise)
{
    json_t *value = member(object, key);
    return value && tmk_json_expect(reader, json_is_number(value), key, "a number")
               ? json_number_value(value)
               : otherwise;
}

uint64_t tmk_json_get_count(struct tmk_json_reader *reader, json_t *object, const char *key,
                            uint64_t most, uint64_t otherwise)
{
    json_t *value = member(object, key);
    if (!value)
        return otherwise;
    json_int_t count = json_is_integer(value) ? json_integer_value(value) : -1;
    double real = json_is_real(value) ? json_real_value(value) : -1;
    if (real >= 0 && real < 9e18 && real == floor(real))
        count = (json_int_t)real;
    return tmk_json_expect(reader, count >= 0, key, "a whole number, 0 or more") &&
                   tmk_json_expect(reader, (uint64_t)count <= most, key, "smaller")
               ? (uint64_t)count
               : otherwise;
}

bool tmk_json_get_bool(struct tmk_json_reader *reader, json_t *object, const char *key)
{
    json_t *value = member(object, key);
    tmk_json_expect(reader, !value || json_is_boolean(value), key, "true or false");
    return json_is_true(value);
}

const char *tmk_json_get_text(struct tmk_json_reader *reader, json_t *object, const char *key)
{
    json_t *value = tmk_json_get(reader, object, key, JSON_STRING);
    if (!value)
        return NULL;
    reader->text.size = 0;
    tmk_put_original_bytes(&reader->text, json_string_value(value), json_string_length(value));
    tmk_put_char(&reader->text, '\0');
    reader->failed |= reader->text.failed;
    return reader->text.failed ? NULL : reader->text.bytes;
}

unsigned tmk_json_get_bits(struct tmk_json_reader *reader, json_t *object, const char *key,
                           const char *const *names, size_t count)
{
    json_t *list = tmk_json_get(reader, object, key, JSON_ARRAY);
    unsigned bits = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        size_t bit = 0;
        while (name && bit < count && strcmp(name, names[bit]) != 0)
            bit++;
        if (tmk_json_expect(reader, name && bit < count, key, "a list of known names"))
            bits |= 1U << bit;
    }
    return bits;
}
