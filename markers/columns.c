#include "markers/columns.h"
#include "config.h"

#include "component/job.h"
#include "component/machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define SAME(name)                                                                                 \
    static_assert((int)TMK_DOUBT_##name == (int)TMK_MARK_##name, "doubts are passed on as marks")
SAME(ESTIMATE);
SAME(LOWER_BOUND);
SAME(UPPER_BOUND);
SAME(SCALED);
SAME(INCOMPLETE);
SAME(SHARED);
SAME(UNRESOLVED);

struct tmk_profile *tmk_profile_for_plan(const struct tmk_plan *plan)
{
    struct tmk_profile *profile = tmk_profile_new();
    for (size_t i = 0; profile && i < tmk_plan_metric_count(plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(plan, i);
        struct tmk_column column = {.name = metric->name,
                                    .source = metric->origin,
                                    .unit = metric->unit,
                                    .description = metric->description,
                                    .definition = metric->definition,
                                    .numerator = metric->numerator,
                                    .denominator = metric->denominator,
                                    .factor = metric->factor};
        if (tmk_profile_column(profile, &column) != (int)i) {
            tmk_profile_free(profile);
            return nullptr;
        }
    }
    return profile;
}

void tmk_evaluate_columns(const struct tmk_plan *plan, const struct tmk_reader *reader,
                          const uint64_t *differences, struct tmk_value *values)
{
    for (size_t i = 0, count = tmk_plan_metric_count(plan); i < count; i++) {
        const struct tmk_metric *metric = tmk_plan_metric(plan, i);
        struct tmk_figure figure = {.reason = metric->reason};
        if (!metric->reason && !metric->numerator)
            figure = tmk_reader_evaluate(reader, i, differences);
        values[i] = (struct tmk_value){figure.value, figure.observed, figure.possible,
                                       figure.doubts, figure.reason};
    }
}

static void put_quoted(const char *word, FILE *out)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\'", out);
        fputc(*word, out);
    }
    fputc('\'', out);
}

static void describe_command(struct tmk_profile *profile, char *const *words)
{
    enum { LONGEST_COMMAND = 4096 };
    char command[LONGEST_COMMAND] = "";
    FILE *out = fmemopen(command, sizeof command - 1, "w");
    if (!out)
        return;
    for (size_t i = 0; words[i]; i++) {
        fputs(i ? " " : "", out);
        put_quoted(words[i], out);
    }
    fclose(out);
    tmk_profile_describe(profile, "command", command);
}

void tmk_describe_job(struct tmk_profile *profile, char *const *words, const char *events,
                      time_t started)
{
    char date[32];
    struct tm utc;
    struct utsname system;
    describe_command(profile, words);
    if (gmtime_r(&started, &utc) && strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &utc))
        tmk_profile_describe(profile, "date", date);
    if (!uname(&system))
        tmk_profile_describe(profile, "kernel", system.release);
    if (*tmk_job()->name)
        tmk_profile_describe(profile, "job_id", tmk_job()->name);
    tmk_profile_describe(profile, "cpu", tmk_cpu_text());
    tmk_profile_describe(profile, "topology", tmk_topology_text());
    tmk_profile_describe(profile, "events", events && *events ? events : "roofline");
    tmk_profile_describe(profile, "version", PACKAGE_VERSION);
}
