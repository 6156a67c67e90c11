/* Reads tallymark's JSON files through Jansson, and says what is wrong with one that is damaged.
 *
 * A getter that meets the wrong type records the first such error and returns a harmless value, so
 * that callers check once. A member that is absent or null gives the default, unless it is
 * required. With a null key, `object` is the value itself. */
#ifndef TMK_JSON_READ_H
#define TMK_JSON_READ_H

#include "report/buffer.h"
#include "report/profile.h"

#include <jansson.h>

/* A list that is parsed item by item, since its whole tree would take ten times the file's size and
 * twice the time. In the document it appears empty. */
struct tmk_json_list {
    const char *key;
    int depth;         /* 1 for a member of the document */
    size_t start, end; /* of what is left, in the file */
};

enum { TMK_JSON_LISTS = 2 };

struct tmk_json_reader {
    struct tmk_json_list lists[TMK_JSON_LISTS]; /* the caller may name some before it begins */
    struct tmk_buffer content;
    json_t *current; /* the item last read */
    const char *path;
    char *error;
    bool failed;
    const char *section; /* with `item`, where the reader is; for messages */
    long item;           /* -1 outside a list */
    struct tmk_buffer text;
};

/* The document, if it has this "format" and a "version" up to this one. `noun` names it in errors.
 */
json_t *tmk_json_begin(struct tmk_json_reader *reader, const char *path, const char *format,
                       int version, const char *noun, char error[TMK_ERROR_SIZE]);
/* The next item, valid until the next call, which also sets reader->item; null at the end. */
json_t *tmk_json_next(struct tmk_json_reader *reader, struct tmk_json_list *list);
/* Frees the document, and returns whether all went well. */
bool tmk_json_end(struct tmk_json_reader *reader, json_t *document);

/* Records that `key` "should be" what `expected` says, unless `condition` holds; returns that. */
bool tmk_json_expect(struct tmk_json_reader *reader, bool condition, const char *key,
                     const char *expected);

/* Null if it is absent, null or of another type. */
json_t *tmk_json_get(struct tmk_json_reader *reader, json_t *object, const char *key,
                     json_type type);
json_t *tmk_json_need(struct tmk_json_reader *reader, json_t *object, const char *key,
                      json_type type);
double tmk_json_get_number(struct tmk_json_reader *reader, json_t *object, const char *key,
                           double otherwise);
uint64_t tmk_json_get_count(struct tmk_json_reader *reader, json_t *object, const char *key,
                            uint64_t most, uint64_t otherwise);
bool tmk_json_get_bool(struct tmk_json_reader *reader, json_t *object, const char *key);
/* The original bytes, terminated, until the next call; reader->text.size counts the terminator. */
const char *tmk_json_get_text(struct tmk_json_reader *reader, json_t *object, const char *key);
/* A list of names, as bits. */
unsigned tmk_json_get_bits(struct tmk_json_reader *reader, json_t *object, const char *key,
                           const char *const *names, size_t count);

#endif
