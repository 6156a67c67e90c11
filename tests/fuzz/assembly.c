/* The assembly reader, and all that follows it. In place of the assembler, a statement's bytes
 * come from its first word, or from the hexadecimal pairs after `=>`. */
#include "config.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#ifdef HAVE_ZYDIS
#include "tools/instrument/probe.h"
#include "tools/instrument/rewrite.h"
#include "tools/instrument/words.h"

#define BYTES(text) text, sizeof(text) - 1

static const struct {
    const char *start, *bytes;
    size_t size;
} instructions[] = {{"jmp *", BYTES("\xff\xe0")},
                    {"jmp", BYTES("\xeb\x00")},
                    {"j", BYTES("\x75\x00")},
                    {"call *", BYTES("\xff\xd0")},
                    {"call", BYTES("\xe8\0\0\0\0")},
                    {"ret", BYTES("\xc3")},
                    {"rep", BYTES("\xf3")},
                    {"stos", BYTES("\x48\xab")},
                    {"push", BYTES("\x53")},
                    {"pop", BYTES("\x5b")},
                    {"add", BYTES("\x48\x83\xc0\x18")},
                    {"adc", BYTES("\x48\x11\xc8")},
                    {"xor", BYTES("\x31\xc0")},
                    {"cmp", BYTES("\x48\x39\xc8")},
                    {"mov", BYTES("\x48\x8b\x54\x24\xf8")},
                    {"mul", BYTES("\xf2\x0f\x59\x07")},
                    {"end", BYTES("\xf3\x0f\x1e\xfa")},
                    {"", BYTES("")}};

static void write_record(const char *text, FILE *object)
{
    size_t i = 0;
    while (!tmk_starts_with(text, instructions[i].start))
        i++;
    unsigned char bytes[64];
    uint32_t size = instructions[i].size;
    memcpy(bytes, instructions[i].bytes, size);
    const char *pairs = strstr(text, "=>");
    for (pairs = pairs ? pairs + 2 : ""; size < sizeof bytes && pairs[0] && pairs[1]; pairs += 2)
        bytes[size++] = strtoul((char[]){pairs[0], pairs[1], '\0'}, nullptr, 16);
    fwrite(&size, sizeof size, 1, object);
    fwrite(bytes, 1, size, object);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tmk_listing listing;
    tmk_listing_read(&listing, (const char *)data, size);
    char *object;
    size_t object_size;
    FILE *null = fopen("/dev/null", "w"), *records = open_memstream(&object, &object_size);
    if (!null || !records)
        abort();
    struct tmk_encoding *encodings = tmk_probe_write(&listing, null), *next = encodings;
    fputs(TMK_PROBE_MARK, records);
    for (size_t i = 0; i < listing.count && next; i++) {
        if (listing.statements[i].encoding == next) {
            write_record(listing.statements[i].text, records);
            next = next->next;
        }
    }
    fclose(records);
    if (!tmk_probe_read(&listing.pool, encodings, (const uint8_t *)object, object_size))
        abort();
    if (!listing.refusal)
        tmk_rewrite(&listing, null);
    fclose(null);
    free(object);
    tmk_listing_free(&listing);
    return 0;
}
#else
int LLVMFuzzerTestOneInput(const uint8_t *, size_t) { return 0; }
#endif
