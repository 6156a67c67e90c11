/* The getters of json_read.h. */
#include "report/json_read.h"
#include "report/message.h"
#include "report/text.h"

#include <math.h>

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
    return json_is_null(value) ? nullptr : value;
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
               : nullptr;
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
        return nullptr;
    reader->text.size = 0;
    tmk_put_original_bytes(&reader->text, json_string_value(value), json_string_length(value));
    tmk_put_char(&reader->text, '\0');
    reader->failed |= reader->text.failed;
    return reader->text.failed ? nullptr : reader->text.bytes;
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
