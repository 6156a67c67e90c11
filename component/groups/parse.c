#include "component/groups/catalog.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/prctl.h>

enum { RANK_USER, RANK_THIS_CPU, RANK_ANY_CPU };
enum { MOST_ITEMS = 4096, LONGEST_NAME = 64 };

struct parser {
    struct tmk_pool *pool;
    const struct tmk_cpu *cpu;
    const char *document;
    bool from_user, applies, any_cpu, after_cpu_line;
    size_t item_count;
    struct tmk_definition *definitions, **next_definition, *current;
    struct tmk_written_term **next_term;
    struct tmk_entry *entries, **next_entry;
    char *error;
};

static char *next_word(char **line)
{
    char *word = *line + strspn(*line, " \t"), *end = word + strcspn(word, " \t");
    *line = end + strspn(end, " \t");
    *end = '\0';
    return word;
}

static void *take(struct parser *parser, size_t size)
{
    void *item = parser->item_count++ < MOST_ITEMS ? tmk_pool_take(parser->pool, size) : nullptr;
    if (!item)
        tmk_refuse(parser->error, "a file may hold %d metrics, terms and members", MOST_ITEMS);
    return item;
}

static bool check_name(struct parser *parser, char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("_-.", name[length])))
        length++;
    return (length > 0 && length <= LONGEST_NAME && !name[length]) ||
           tmk_refuse(parser->error, "'%.64s' is not a name of 1 to %d letters, digits, _ - or .",
                      name, LONGEST_NAME);
}

static char *lower(char *word)
{
    for (char *c = word; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return word;
}

static bool check_end(struct parser *parser, const char *line)
{
    return !*line || tmk_refuse(parser->error, "'%.64s' is one word too many", line);
}

static bool parse_cpu(struct parser *parser, char *line)
{
    const char *vendor = lower(next_word(&line));
    uint64_t family, first, last;
    bool any = !strcmp(vendor, "any"), matches = any;
    if (!any && strcmp(vendor, "intel") != 0 && strcmp(vendor, "amd") != 0 &&
        strcmp(vendor, "arm") != 0)
        return tmk_refuse(parser->error, "the vendor is intel, amd, arm or any, not '%.64s'",
                          vendor);
    if (!any && !tmk_parse_unsigned(next_word(&line), &family))
        return tmk_refuse(parser->error,
                          "write cpu VENDOR FAMILY MODEL..., as in cpu intel 6 0x55");
    bool in_family = !any && !strcmp(vendor, parser->cpu->vendor) && family == parser->cpu->family;
    matches = matches || (in_family && !*line);
    while (*line) {
        char *high = next_word(&line), *low = strsep(&high, "-");
        if (!tmk_parse_unsigned(low, &first) || !tmk_parse_unsigned(high ? high : low, &last))
            return tmk_refuse(parser->error, "a model is a number or a range such as 0x30-0x4f");
        matches =
            matches || (in_family && parser->cpu->model >= first && parser->cpu->model <= last);
    }
    parser->applies = matches || (parser->after_cpu_line && parser->applies);
    parser->any_cpu = any;
    return true;
}

static bool parse_document(struct parser *parser, char *line)
{
    parser->document = line;
    return true;
}

static bool add_entry(struct parser *parser, struct tmk_entry fact)
{
    struct tmk_entry *entry = take(parser, sizeof *entry);
    if (entry && parser->applies) {
        *entry = fact;
        *parser->next_entry = entry;
        parser->next_entry = &entry->next;
    }
    return entry != nullptr;
}

static bool parse_group(struct parser *parser, char *line)
{
    char *group = lower(next_word(&line));
    if (!check_name(parser, group))
        return false;
    do {
        char *origin = next_word(&line);
        bool optional = *origin == '?';
        char *metric = strsep(&origin, ":") + optional;
        struct tmk_entry member = {nullptr,       TMK_ENTRY_MEMBER, group,
                                   lower(metric), nullptr,          optional};
        member.origin = origin ? lower(origin) : nullptr;
        if (!check_name(parser, metric) || !add_entry(parser, member))
            return false;
    } while (*line);
    return true;
}

static bool parse_naming(struct parser *parser, char *line, enum tmk_entry_kind kind)
{
    char *name = next_word(&line);
    return check_name(parser, name) &&
           (*line || tmk_refuse(parser->error, "something must follow the name %s", name)) &&
           add_entry(parser, (struct tmk_entry){.kind = kind, .name = name, .text = line});
}

static bool parse_about(struct parser *parser, char *line)
{
    return parse_naming(parser, line, TMK_ENTRY_ABOUT);
}

static bool parse_alias(struct parser *parser, char *line)
{
    return parse_naming(parser, line, TMK_ENTRY_ALIAS);
}

static bool parse_metric(struct parser *parser, char *line)
{
    char *name = lower(next_word(&line));
    const char *origin = *line ? lower(next_word(&line)) : "hardware";
    static const char *const origins[] = {"hardware",      "software",     "uncore",
                                          "core-estimate", "instrumented", nullptr};
    const char *const *known = origins;
    while (*known && strcmp(*known, origin) != 0)
        known++;
    if (!*known)
        return tmk_refuse(parser->error,
                          "the source is hardware, software, uncore, core-estimate "
                          "or instrumented, not '%.64s'",
                          origin);
    if (!check_name(parser, name) || !check_end(parser, line) ||
        !(parser->current = take(parser, sizeof *parser->current)))
        return false;
    *parser->current = (struct tmk_definition){
        .metric = {.name = name, .origin = origin, .unit = "", .description = ""},
        .document = parser->document,
        .rank = parser->from_user ? RANK_USER
                : parser->any_cpu ? RANK_ANY_CPU
                                  : RANK_THIS_CPU};
    parser->next_term = &parser->current->terms;
    if (parser->applies) {
        *parser->next_definition = parser->current;
        parser->next_definition = &parser->current->next;
    }
    return true;
}

static double sve_quadwords(void)
{
    enum { GET_VECTOR_LENGTH = 51, LENGTH_MASK = 0xffff, QUADWORD = 16 }; /* PR_SVE_GET_VL */
    int setting = prctl(GET_VECTOR_LENGTH, 0, 0, 0, 0);
    return setting > 0 ? (double)(setting & LENGTH_MASK) / QUADWORD : 1;
}

static bool parse_term(struct parser *parser, char *line)
{
    char *times = next_word(&line), *number = strsep(&times, "*");
    double weight;
    if (!tmk_parse_real(number, &weight) || (times && strcasecmp(times, "vl") != 0) || !*line)
        return tmk_refuse(parser->error, "write term WEIGHT EVENT, as in term 0.5 cycles");
    if (parser->current->metric.term_count++ == TMK_MAX_TERMS)
        return tmk_refuse(parser->error, "a metric may have %d terms", TMK_MAX_TERMS);
    struct tmk_written_term *term = take(parser, sizeof *term);
    if (!term)
        return false;
    term->weight = times && parser->applies ? weight * sve_quadwords() : weight;
    term->event = line;
    *parser->next_term = term;
    parser->next_term = &term->next;
    return true;
}

static bool parse_ratio(struct parser *parser, char *line)
{
    struct tmk_metric *metric = &parser->current->metric;
    char *numerator = lower(next_word(&line)), *denominator = lower(next_word(&line));
    metric->numerator = numerator;
    metric->denominator = denominator;
    metric->factor = 1;
    if (!*denominator || (*line && !tmk_parse_real(line, &metric->factor)))
        return tmk_refuse(parser->error, "write ratio METRIC METRIC [FACTOR]");
    return check_name(parser, numerator) && check_name(parser, denominator);
}

static bool parse_doubt(struct parser *parser, char *line)
{
    while (*line) {
        const char *word = lower(next_word(&line));
        unsigned doubt = !strcmp(word, "estimate")      ? TMK_DOUBT_ESTIMATE
                         : !strcmp(word, "lower-bound") ? TMK_DOUBT_LOWER_BOUND
                         : !strcmp(word, "upper-bound") ? TMK_DOUBT_UPPER_BOUND
                         : !strcmp(word, "shared")      ? TMK_DOUBT_SHARED
                                                        : 0;
        if (!doubt)
            return tmk_refuse(parser->error,
                              "a doubt is estimate, lower-bound, upper-bound or "
                              "shared, not '%.64s'",
                              word);
        parser->current->metric.doubts |= doubt;
    }
    return true;
}

static bool parse_repeat(struct parser *parser, char *line)
{
    parser->current->per_socket = true;
    return !strcasecmp(line, "socket") || tmk_refuse(parser->error, "write repeat socket");
}

#define TEXT_OF(field) nullptr, true, offsetof(struct tmk_definition, field)

static const struct directive {
    const char *name;
    bool (*parse)(struct parser *parser, char *line);
    bool within_metric;
    size_t text_at; /* with no parser, the rest of the line goes to this field */
} directives[] = {{"term", parse_term, true, 0},
                  {"metric", parse_metric, false, 0},
                  {"unit", TEXT_OF(metric.unit)},
                  {"description", TEXT_OF(metric.description)},
                  {"needs", TEXT_OF(needs)},
                  {"unavailable", TEXT_OF(metric.reason)},
                  {"ratio", parse_ratio, true, 0},
                  {"doubt", parse_doubt, true, 0},
                  {"repeat", parse_repeat, true, 0},
                  {"cpu", parse_cpu, false, 0},
                  {"document", parse_document, false, 0},
                  {"group", parse_group, false, 0},
                  {"about", parse_about, false, 0},
                  {"alias", parse_alias, false, 0},
                  {nullptr, nullptr, false, 0}};

static bool finish_metric(struct parser *parser)
{
    const struct tmk_definition *done = parser->current;
    parser->current = nullptr;
    return !done || !!done->terms + !!done->metric.numerator + !!done->metric.reason == 1 ||
           tmk_refuse(parser->error, "the metric %s needs either terms, a ratio or `unavailable`",
                      done->metric.name);
}

static bool parse_line(struct parser *parser, char *line)
{
    for (char *mark = strchr(line, '#'); mark; mark = strchr(mark + 1, '#'))
        if (mark == line || isspace((unsigned char)mark[-1]))
            *mark = '\0';
    line = tmk_trim(line);
    if (!*line)
        return true;
    const char *word = next_word(&line);
    const struct directive *directive = directives;
    while (directive->name && strcasecmp(word, directive->name) != 0)
        directive++;
    if (!directive->name) {
        struct tmk_nearest nearest = {.word = word};
        for (directive = directives; directive->name; directive++)
            tmk_nearest_offer(&nearest, directive->name);
        return tmk_refuse(parser->error, "'%.64s' is not a directive; the nearest is '%s'", word,
                          nearest.best);
    }
    if (!*line)
        return tmk_refuse(parser->error, "something must follow '%s'", word);
    if (directive->within_metric && !parser->current)
        return tmk_refuse(parser->error, "'%s' belongs under a metric line", word);
    if (!directive->within_metric && !finish_metric(parser))
        return false;
    if (!directive->parse && parser->current)
        *(const char **)((char *)parser->current + directive->text_at) = line;
    else if (directive->parse && !directive->parse(parser, line))
        return false;
    parser->after_cpu_line = directive->parse == parse_cpu;
    return true;
}

static void adopt(struct tmk_catalog *catalog, const struct parser *parser)
{
    for (struct tmk_definition *definition = parser->definitions, *next; definition;
         definition = next) {
        struct tmk_definition **link = &catalog->definitions;
        while (*link && (*link)->rank <= definition->rank)
            link = &(*link)->next;
        next = definition->next;
        definition->next = *link;
        *link = definition;
    }
    struct tmk_entry **link = &catalog->entries;
    while (*link)
        link = &(*link)->next;
    *link = parser->entries;
}

bool tmk_catalog_parse(struct tmk_catalog *catalog, const char *file, const char *text, size_t size,
                       const struct tmk_cpu *cpu, bool from_user, char error[TMK_REASON_SIZE])
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char problem[TMK_REASON_SIZE], *rest = tmk_pool_take(&catalog->pool, size + 1);
    struct parser parser = {.pool = &catalog->pool,
                            .cpu = cpu,
                            .from_user = from_user,
                            .applies = true,
                            .any_cpu = true,
                            .next_definition = &parser.definitions,
                            .next_entry = &parser.entries,
                            .error = problem};
    if (!rest)
        return tmk_refuse(error, "%s: out of memory", file);
    if (memchr(text, '\0', size))
        return tmk_refuse(error, "%s is not plain text; save it as UTF-8", file);
    memcpy(rest, text, size);
    if (!strncmp(rest, byte_order_mark, strlen(byte_order_mark)))
        rest += strlen(byte_order_mark);
    for (size_t number = 1; *rest; number++) {
        char *line = rest, *end = line + strcspn(line, "\r\n");
        rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        if (!parse_line(&parser, line) || (!*rest && !finish_metric(&parser)))
            return tmk_refuse(error, "%s:%zu: %s", file, number, problem);
    }
    adopt(catalog, &parser);
    return true;
}
