#include "report/json_read.h"

#include "report/message.h"

#include <errno.h>
#include <stdlib.h>

enum { PARSING = JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES };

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

/* Returns whether anything is left. */
static bool skip_blanks(const char *bytes, size_t *at, size_t end)
{
    while (*at < end && bytes[*at] && strchr(" \t\r\n", bytes[*at]))
        ++*at;
    return *at < end;
}

static json_t *parse(const char *path, const char *bytes, size_t size, const char *noun,
                     char *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t skipped = starts_with(bytes, size, byte_order_mark) ? strlen(byte_order_mark) : 0;
    json_error_t fault;
    json_t *document = json_loadb(bytes + skipped, size - skipped, PARSING, &fault);
    if (document)
        return document;
    if (!skip_blanks(bytes, &skipped, size))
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
    return nullptr;
}

static struct tmk_json_list *list_named(struct tmk_json_reader *reader, const char *key,
                                        size_t length, long depth)
{
    for (struct tmk_json_list *list = reader->lists; list < reader->lists + TMK_JSON_LISTS; list++)
        if (list->key && !list->start && list->depth == depth && strlen(list->key) == length &&
            !memcmp(key, list->key, length))
            return list;
    return nullptr;
}

/* Finds where the reader's lists start and end, by their brackets alone. */
static void find_lists(struct tmk_json_reader *reader)
{
    const char *bytes = reader->content.bytes;
    struct tmk_json_list *open = nullptr;
    size_t word = 0, word_length = 0;
    long depth = 0;
    for (size_t at = 0; at < reader->content.size; at++) {
        if (bytes[at] == '"') {
            for (word = ++at; at < reader->content.size && bytes[at] != '"';)
                at += bytes[at] == '\\' ? 2 : 1;
            word_length = at - word;
        } else if (bytes[at] == '[' || bytes[at] == '{') {
            if (!open && bytes[at] == '[' &&
                (open = list_named(reader, bytes + word, word_length, depth)))
                open->start = at + 1;
            depth++;
        } else if (bytes[at] == ']' || bytes[at] == '}') {
            depth--;
            if (open && open->depth == depth) {
                open->end = at;
                open = nullptr;
            }
        }
    }
}

/* The document with its lists left empty, or null. */
static json_t *parse_outline(struct tmk_json_reader *reader)
{
    find_lists(reader);
    struct tmk_buffer outline = {};
    size_t at = 0;
    for (int i = 0, swapped = reader->lists[0].start > reader->lists[1].start; i < TMK_JSON_LISTS;
         i++) {
        const struct tmk_json_list *list = &reader->lists[i ^ swapped];
        if (list->end) {
            tmk_put_bytes(&outline, reader->content.bytes + at, list->start - at);
            at = list->end;
        }
    }
    tmk_put_bytes(&outline, reader->content.bytes + at, reader->content.size - at);
    json_t *document = outline.size && !outline.failed
                           ? parse(reader->path, outline.bytes, outline.size, "", nullptr)
                           : nullptr;
    free(outline.bytes);
    return document;
}

json_t *tmk_json_next(struct tmk_json_reader *reader, struct tmk_json_list *list)
{
    const char *bytes = reader->content.bytes;
    json_decref(reader->current);
    reader->current = nullptr;
    if (reader->failed || !skip_blanks(bytes, &list->start, list->end)) {
        reader->item = -1;
        return nullptr;
    }
    json_error_t fault;
    if (reader->item++ < 0 || bytes[list->start++] == ',')
        reader->current = json_loadb(bytes + list->start, list->end - list->start,
                                     PARSING | JSON_DISABLE_EOF_CHECK, &fault);
    if (reader->current) {
        list->start += fault.position;
    } else {
        tmk_json_expect(reader, false, nullptr, "an object");
        json_decref(parse(reader->path, bytes, reader->content.size, "file", reader->error));
    }
    return reader->current;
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
    reader->path = path;
    reader->error = error;
    reader->section = "the file";
    reader->item = -1;
    json_t *document = nullptr;
    int cause = EINVAL;
    if (!read_file(path, &reader->content)) {
        cause = errno;
        tmk_fail(error, "cannot read %s: %m", path);
    } else if (!(document = parse_outline(reader))) {
        /* Only the whole text gives the true place of a fault. */
        tmk_fail(error, "there is not enough memory to read %s", path);
        json_decref(parse(path, reader->content.bytes, reader->content.size, noun, error));
    }
    if (document && is_readable(reader, document, format, version, noun))
        return document;
    tmk_json_end(reader, document);
    errno = cause;
    return nullptr;
}

bool tmk_json_end(struct tmk_json_reader *reader, json_t *document)
{
    json_decref(document);
    json_decref(reader->current);
    free(reader->content.bytes);
    free(reader->text.bytes);
    if (reader->text.failed)
        return tmk_fail(reader->error, "there is not enough memory to read %s", reader->path);
    return !reader->failed;
}
