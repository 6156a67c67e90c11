#include "component/perf/pmu.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Files such as cas_count_read.scale describe an alias and are none themselves. */
static int has_no_dot(const struct dirent *entry) { return !strchr(entry->d_name, '.'); }
static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static void each_entry(const char *folder, int (*filter)(const struct dirent *), tmk_name_fn *each,
                       void *context)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, filter, versionsort);
    if (count < 0)
        return;
    for (int i = 0; i < count; i++) {
        each(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

void tmk_pmu_each(tmk_name_fn *each, void *context)
{
    each_entry(TMK_PMU_FOLDER, is_visible, each, context);
}

void tmk_pmu_each_alias(const char *pmu, tmk_name_fn *each, void *context)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, TMK_PMU_FOLDER "/%s/events", pmu);
    each_entry(folder, has_no_dot, each, context);
}

bool tmk_pmu_has(const char *pmu, const char *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, TMK_PMU_FOLDER "/%s/%s", pmu, file);
    return access(path, F_OK) == 0;
}

static bool copy_part(char *to, size_t size, const char *from, size_t length)
{
    if (length >= size)
        return false;
    memcpy(to, from, length);
    to[length] = '\0';
    return true;
}

bool tmk_pmu_split(const char *event, struct tmk_pmu_spelling *spelling)
{
    const char *first = strchr(event, '/'), *last = first ? strchr(first + 1, '/') : nullptr;
    return last && first != event && event[0] != '.' && !strchr(last + 1, '/') &&
           copy_part(spelling->pmu, sizeof spelling->pmu, event, (size_t)(first - event)) &&
           copy_part(spelling->terms, sizeof spelling->terms, first + 1,
                     (size_t)(last - first - 1)) &&
           copy_part(spelling->modifiers, sizeof spelling->modifiers, last + 1, strlen(last + 1));
}

static __u64 *config_word(struct perf_event_attr *attr, const char *name)
{
    if (!strcmp(name, "config"))
        return &attr->config;
    if (!strcmp(name, "config1"))
        return &attr->config1;
    return strcmp(name, "config2") ? nullptr : &attr->config2;
}

bool tmk_pmu_set_field(struct perf_event_attr *attr, char *format, uint64_t value)
{
    __u64 *word = config_word(attr, strsep(&format, ":"));
    if (!word || !format)
        return false;
    for (char *range; (range = strsep(&format, ","));) {
        unsigned long low = strtoul(range, &range, 10);
        unsigned long high = *range == '-' ? strtoul(range + 1, nullptr, 10) : low;
        for (unsigned long bit = low; bit <= high && bit < 64; bit++, value >>= 1)
            *word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
    }
    return value == 0;
}

static bool apply_field(const char *pmu, char *term, struct perf_event_attr *attr,
                        char reason[TMK_REASON_SIZE])
{
    char format[128];
    const char *name = tmk_trim(strsep(&term, "="));
    uint64_t value = 1;
    if (!strcmp(name, "name") || !strcmp(name, "period")) /* perf's own; they select nothing */
        return true;
    if (term && !strcmp(term, "?")) /* an alias leaves this field to a later term */
        return true;
    if (term && !tmk_parse_unsigned(term = tmk_trim(term), &value))
        return tmk_refuse(reason, "the value '%s' of %s is not a number", term, name);
    __u64 *word = config_word(attr, name);
    if (word)
        *word = value;
    else if (!tmk_read_text(format, sizeof format, TMK_PMU_FOLDER "/%s/format/%s", pmu, name))
        return tmk_refuse(reason, "the PMU %s has no event or field '%s'; see tallymark list", pmu,
                          name);
    else if (!tmk_pmu_set_field(attr, format, value))
        return tmk_refuse(reason, "%#llx does not fit the field %s of the PMU %s",
                          (unsigned long long)value, name, pmu);
    return true;
}

static bool apply_alias(const char *pmu, const char *alias, char *terms,
                        struct tmk_pmu_event *event, char reason[TMK_REASON_SIZE])
{
    char scale[64];
    for (char *term; (term = strsep(&terms, ","));)
        if (!apply_field(pmu, term, &event->attr, reason))
            return false;
    tmk_read_text(event->unit, sizeof event->unit, TMK_PMU_FOLDER "/%s/events/%s.unit", pmu, alias);
    if (tmk_read_text(scale, sizeof scale, TMK_PMU_FOLDER "/%s/events/%s.scale", pmu, alias) &&
        !tmk_parse_real(scale, &event->scale))
        return tmk_refuse(reason, "the scale of %s/%s/ is not a number", pmu, alias);
    return true;
}

bool tmk_pmu_encode(const char *pmu, const char *terms, struct tmk_pmu_event *event,
                    char reason[TMK_REASON_SIZE])
{
    char copy[TMK_TERMS_SIZE], alias[TMK_TERMS_SIZE], *rest = copy;
    long type;
    if (!tmk_read_number(&type, TMK_PMU_FOLDER "/%s/type", pmu))
        return tmk_refuse(reason, "this machine has no PMU named %s; see tallymark list", pmu);
    if (!copy_part(copy, sizeof copy, terms, strlen(terms)))
        return tmk_refuse(reason, "the event's terms are longer than %zu bytes", sizeof copy - 1);
    *event = (struct tmk_pmu_event){.attr.type = (uint32_t)type, .scale = 1};
    for (char *term; (term = strsep(&rest, ","));) {
        term = tmk_trim(term);
        bool is_alias =
            !strchr(term, '=') &&
            tmk_read_text(alias, sizeof alias, TMK_PMU_FOLDER "/%s/events/%s", pmu, term);
        if (is_alias ? !apply_alias(pmu, term, alias, event, reason)
                     : !apply_field(pmu, term, &event->attr, reason))
            return false;
    }
    return true;
}

struct core_search {
    struct tmk_core_pmu *pmus;
    size_t count;
};

/* As for perf, a core PMU is named cpu or lists the `cpus` that it serves. */
static void offer_core_pmu(void *context, const char *name)
{
    struct core_search *search = context;
    long type;
    if (search->count == TMK_MAX_CORE_KINDS || !strncmp(name, "uncore_", 7) ||
        (strcmp(name, "cpu") != 0 && !tmk_pmu_has(name, "cpus")) ||
        !tmk_read_number(&type, TMK_PMU_FOLDER "/%s/type", name))
        return;
    struct tmk_core_pmu *pmu = &search->pmus[search->count];
    pmu->type = (uint32_t)type;
    search->count += copy_part(pmu->name, sizeof pmu->name, name, strlen(name));
}

size_t tmk_core_pmus(struct tmk_core_pmu pmus[TMK_MAX_CORE_KINDS])
{
    struct core_search search = {pmus, 0};
    offer_core_pmu(&search, "cpu");
    if (search.count == 0)
        tmk_pmu_each(offer_core_pmu, &search);
    return search.count;
}
