#include "markers/sampling/sites.h"

#include "markers/sampling/symbols.h"
#include "markers/table.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Stand-ins for an instruction's address. */
enum { SOMEWHERE, IN_KERNEL };

struct key {
    uintptr_t instruction;
    const struct tmk_path *path;
    const char *array, *level;
};

struct site {
    struct key key;
    const struct site *older;
    _Atomic uint64_t count, latency;
};

static struct tmk_arena arena;
static struct tmk_table table;
static const struct site *_Atomic newest;
static _Atomic uint64_t uncounted;

/* A site begins with its key. */
static uint32_t hash_of(const void *entry)
{
    const struct key *key = entry;
    return (uint32_t)tmk_fold(tmk_fold(key->instruction, (uintptr_t)key->path),
                              tmk_pair_hash(key->array, key->level));
}

static struct site *site_for(struct key key, uint32_t limit)
{
    struct site *site;
    if (!table.slots && !tmk_table_start(&table, &arena))
        return nullptr;
    TMK_FOR_CANDIDATES (site, &table, hash_of(&key))
        if (memcmp(&site->key, &key, sizeof key) == 0)
            return site;
    if (table.count >= limit || !(site = tmk_arena_take(&arena, sizeof *site)))
        return nullptr;
    site->key = key;
    site->older = newest;
    if (!tmk_table_add(&table, &arena, TMK_SOMETIMES_SEARCHED, site, hash_of))
        return nullptr;
    newest = site;
    return site;
}

void tmk_sites_count(const struct tmk_path *path, const struct tmk_sample *sample,
                     const char *array)
{
    struct key key = {sample->in_kernel ? IN_KERNEL : sample->instruction, path, array,
                      sample->level};
    struct site *site = site_for(key, TMK_MAX_EXACT_SITES);
    key.instruction = SOMEWHERE;
    if (!site && !(site = site_for(key, TMK_MAX_SITES))) {
        uncounted++;
        return;
    }
    site->latency += sample->latency;
    site->count++;
}

static int by_instruction(const void *a, const void *b)
{
    uintptr_t first = (*(const struct site *const *)a)->key.instruction;
    uintptr_t second = (*(const struct site *const *)b)->key.instruction;
    return (first > second) - (first < second);
}

static bool report_site(struct tmk_profile *profile, const char *event, const struct site *site,
                        struct tmk_symbols *symbols)
{
    struct tmk_samples samples = {.event = event,
                                  .array = site->key.array,
                                  .level = site->key.level,
                                  .count = site->count,
                                  .latency = site->latency};
    if (site->key.instruction > IN_KERNEL)
        tmk_symbols_describe(symbols, site->key.instruction, &samples);
    else
        samples.function = site->key.instruction == IN_KERNEL ? "[kernel]" : "[other]";
    int row = tmk_row_of_path(profile, site->key.path);
    return row >= 0 && tmk_profile_add_samples(profile, row, &samples);
}

void tmk_sites_report(struct tmk_profile *profile, const char *event, bool with_lines)
{
    const struct site *first = newest;
    size_t count = 0;
    uint64_t lost = uncounted;
    const struct site **sorted = malloc(TMK_MAX_SITES * sizeof *sorted);
    struct tmk_symbols *symbols = sorted ? tmk_symbols_open(with_lines) : nullptr;
    for (const struct site *site = first; site; site = site->older)
        if (symbols)
            sorted[count++] = site;
        else
            lost += site->count;
    if (count)
        qsort(sorted, count, sizeof *sorted, by_instruction);
    for (size_t i = 0; i < count; i++)
        if (!report_site(profile, event, sorted[i], symbols))
            lost += sorted[i]->count;
    if (count > TMK_MAX_EXACT_SITES)
        tmk_profile_note(profile, "Samples fell on more places than are kept; the later places "
                                  "appear as [other].");
    tmk_profile_lose_samples(profile, event, lost);
    tmk_symbols_close(symbols);
    free(sorted);
}
