#include "tools/instrument/probe.h"

#include "tools/instrument/words.h"

#include <string.h>

struct tmk_encoding *tmk_probe_write(struct tmk_listing *listing, FILE *out)
{
    struct tmk_symbols seen = {.pool = &listing->pool}; /* `number` is a statement's index + 1 */
    struct tmk_encoding *first = nullptr, **last = &first;
    fprintf(out, ".text\n.ascii \"%s\"\n", TMK_PROBE_MARK);
    for (size_t i = 0; i < listing->count; i++) {
        struct tmk_statement *statement = &listing->statements[i];
        if (statement->kind == TMK_LABEL || statement->kind == TMK_SETTING)
            fprintf(out, "%s%s\n", statement->text, statement->kind == TMK_LABEL ? ":" : "");
        if (statement->kind != TMK_CODE && statement->kind != TMK_DATA)
            continue;
        if (!statement->by_hand) {
            /* A compiler's direct branches differ in nothing that matters but the mnemonic. */
            bool is_direct =
                statement->symbol && !statement->syntax && !strchr(statement->text, '*');
            struct tmk_symbol *twin =
                tmk_symbol(&seen, statement->text,
                           is_direct ? tmk_name_length(statement->text) : strlen(statement->text));
            if (twin->number) {
                statement->encoding = listing->statements[twin->number - 1].encoding;
                continue;
            }
            twin->number = i + 1;
        }
        *last = statement->encoding = TMK_NEW(&listing->pool, struct tmk_encoding, 1);
        last = &statement->encoding->next;
        fprintf(out, ".long .Ltmk.%zu-.-4\n%s\n.Ltmk.%zu:\n", i, statement->text, i);
    }
    return first;
}

bool tmk_probe_read(struct tmk_pool *pool, struct tmk_encoding *encodings, const uint8_t *object,
                    size_t size)
{
    const uint8_t *at = memmem(object, size, TMK_PROBE_MARK, strlen(TMK_PROBE_MARK)),
                  *end = object + size;
    if (!at)
        return false;
    at += strlen(TMK_PROBE_MARK);
    for (struct tmk_encoding *encoding = encodings; encoding; encoding = encoding->next) {
        if ((size_t)(end - at) < sizeof encoding->size)
            return false;
        memcpy(&encoding->size, at, sizeof encoding->size);
        encoding->bytes = at + sizeof encoding->size;
        if (encoding->size > (size_t)(end - encoding->bytes))
            return false;
        at = encoding->bytes + encoding->size;
        struct tmk_effects *effects = TMK_NEW(pool, struct tmk_effects, 1);
        if (tmk_decode(encoding->bytes, encoding->size, effects) &&
            effects->length == encoding->size)
            encoding->effects = effects;
    }
    return true;
}
