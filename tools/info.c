/* `tallymark info`: what this machine can measure, and for the rest why not. */
#include "component/clock.h"
#include "component/machine.h"
#include "component/meter.h"
#include "component/perf/core.h"
#include "report/text.h"
#include "tools/cli.h"
#include "tools/command.h"
#include "tools/record.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/utsname.h>

enum { LABEL_WIDTH = 36, VERDICT_WIDTH = 5, WIDEST = 110, MOST_REASONS = 32 };

struct sheet {
    struct tmk_buffer out, notices;
    size_t width, reason_count;
    const char *reasons[MOST_REASONS]; /* each is spelt out once, in a numbered note */
};

static void put_wrapped(struct sheet *sheet, struct tmk_buffer *out, const char *head,
                        size_t indent, const char *text)
{
    struct tmk_buffer prose = {}, lines = {};
    tmk_put_prose(&prose, text);
    tmk_put_paragraph(&lines, &prose, sheet->width - indent, 0);
    tmk_put_format(out, "%-*s", (int)indent, head);
    for (size_t i = 0; i < lines.size; i++) {
        tmk_put_char(out, lines.bytes[i]);
        tmk_put_repeated(out, ' ', lines.bytes[i] == '\n' && i + 1 < lines.size ? indent : 0);
    }
    free(prose.bytes);
    free(lines.bytes);
}

static size_t note_number(struct sheet *sheet, const char *reason)
{
    size_t i = 0;
    while (i < sheet->reason_count && strcmp(sheet->reasons[i], reason) != 0)
        i++;
    if (i == sheet->reason_count && i < MOST_REASONS)
        sheet->reasons[sheet->reason_count++] = tmk_intern(reason);
    return i + 1;
}

static void put_verdict(struct sheet *sheet, const char *label, const char *reason,
                        const char *detail)
{
    char head[LABEL_WIDTH + VERDICT_WIDTH + 1], note[32];
    snprintf(head, sizeof head, "  %-*.*s%s", LABEL_WIDTH - 2, LABEL_WIDTH - 2, label,
             reason ? "no" : "yes");
    snprintf(note, sizeof note, "see note %zu", reason ? note_number(sheet, reason) : 0);
    put_wrapped(sheet, &sheet->out, head, sizeof head - 1, reason ? note : detail);
}

static void take_notice(void *context, const char *text)
{
    struct sheet *sheet = context;
    put_wrapped(sheet, &sheet->notices, "  -", 4, text);
}

/* Tries the first metric that `events` makes. */
static void put_trial(struct sheet *sheet, const char *label, const char *events,
                      const char *detail)
{
    const struct tmk_target target = {.kind = TMK_TARGET_SELF};
    struct tmk_plan *plan = tmk_plan_new(events, TMK_PLAN_TOTALS, nullptr, nullptr);
    struct tmk_meter *meter = plan ? tmk_meter_open(plan, target) : nullptr;
    sheet->out.failed |= !meter;
    if (meter) {
        const struct tmk_metric *metric = tmk_plan_metric(plan, 0);
        struct tmk_figure figure = tmk_meter_total(meter, 0);
        char text[TMK_REASON_SIZE];
        snprintf(text, sizeof text, "%s%s", detail ? detail : metric->description,
                 figure.doubts & TMK_DOUBT_LOWER_BOUND   ? " (a lower bound)"
                 : figure.doubts & TMK_DOUBT_UPPER_BOUND ? " (an upper bound)"
                 : figure.doubts & TMK_DOUBT_ESTIMATE    ? " (an estimate)"
                                                         : "");
        put_verdict(sheet, label, figure.reason, text);
    }
    tmk_meter_close(meter, false);
    tmk_plan_free(plan);
}

static void put_machine(struct sheet *sheet)
{
    static const char *const settings[][2] = {
        {"perf_event_paranoid", "/proc/sys/kernel/perf_event_paranoid"},
        {"nmi_watchdog", "/proc/sys/kernel/nmi_watchdog"},
        {"perf_user_access", "/proc/sys/kernel/perf_user_access"},
        {"SMT", "/sys/devices/system/cpu/smt/active"}};
    struct utsname system = {};
    char text[TMK_REASON_SIZE];
    long value;
    uname(&system);
    size_t used = (size_t)snprintf(text, sizeof text, "Linux %s", system.release);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (tmk_read_number(&value, "%s", settings[i][1]))
            used += (size_t)snprintf(text + used, sizeof text - used, ", %s %ld", settings[i][0],
                                     value);
    put_wrapped(sheet, &sheet->out, "CPU", 10, tmk_cpu_text());
    put_wrapped(sheet, &sheet->out, "Topology", 10, tmk_topology_text());
    put_wrapped(sheet, &sheet->out, "Kernel", 10, text);
}

static void put_abilities(struct sheet *sheet)
{
    static const char *const trials[][2] = {{"FLOPs", "flops:hardware"},
                                            {"  double precision alone", "flops_dp:hardware"},
                                            {"  single precision alone", "flops_sp:hardware"},
                                            {"  vector share", "flops_vector:hardware"},
                                            {"Bytes, at the memory controllers", "bytes:uncore"},
                                            {"Bytes, estimated at the core", "bytes:core-estimate"},
                                            {"Energy of the sockets", "energy_package"},
                                            {"Energy of the memory", "energy_dram"}};
    char counters[64];
    snprintf(counters, sizeof counters, "%zu general counters are free for a thread",
             tmk_core_free_counters());
    tmk_put(&sheet->out, "\nWhat can be measured\n");
    put_verdict(sheet, "Time and calls", nullptr,
                tmk_clock_is_cycles ? "from the cycle counter" : "from CLOCK_MONOTONIC");
    put_trial(sheet, "Software events", "task-clock", "task-clock, page-faults and the like");
    put_trial(sheet, "Hardware events", "cycles", counters);
    put_verdict(sheet, "  read without a system call", tmk_core_user_read_obstacle(),
                "in user space");
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++)
        put_trial(sheet, trials[i][0], trials[i][1], nullptr);
    put_verdict(sheet, "Whole CPUs (tallymark top)", tmk_perf_cpu_wide_obstacle(),
                "whatever runs on them");
    put_verdict(sheet, "Declared work", nullptr, "through tallymark_add_work");
}

/* What a job would count with the present TALLYMARK_EVENTS. */
static void put_plan(struct sheet *sheet)
{
    const char *events = getenv("TALLYMARK_EVENTS");
    struct tmk_plan *plan = tmk_plan_new(events, TMK_PLAN_TOTALS, take_notice, sheet);
    struct tmk_buffer names = {};
    sheet->out.failed |= !plan;
    for (size_t i = 0; plan && i < tmk_plan_metric_count(plan); i++) {
        const struct tmk_metric *metric = tmk_plan_metric(plan, i);
        if (!metric->reason && strcmp(metric->origin, "instrumented") != 0)
            tmk_put_format(&names, ", %s (%s)", metric->name, metric->origin);
    }
    tmk_put(&names, plan && !tmk_plan_fits(plan) ? "; these are multiplexed" : "");
    tmk_put(&sheet->out, "\nA job with TALLYMARK_EVENTS=");
    tmk_put_prose(&sheet->out, events && *events ? events : "roofline (the default)");
    tmk_put(&sheet->out, " measures\n");
    struct tmk_buffer text = {};
    tmk_put(&text, "time");
    tmk_put_bytes(&text, names.bytes, names.size);
    tmk_put_char(&text, '\0');
    put_wrapped(sheet, &sheet->out, "", 2, text.failed ? "" : text.bytes);
    tmk_put_bytes(&sheet->out, sheet->notices.bytes, sheet->notices.size);
    free(text.bytes);
    free(names.bytes);
    free(sheet->notices.bytes);
    tmk_plan_free(plan);
}

static bool show(const char *program)
{
    size_t width = tmk_output_width();
    struct sheet sheet = {.width = width > WIDEST ? WIDEST : width < 60 ? 60 : width};
    tmk_clock_start();
    put_machine(&sheet);
    put_abilities(&sheet);
    put_plan(&sheet);
    tmk_put(&sheet.out, sheet.reason_count ? "\nNotes\n" : "");
    for (size_t i = 0; i < sheet.reason_count; i++) {
        char head[32];
        snprintf(head, sizeof head, "%3zu.", i + 1);
        put_wrapped(&sheet, &sheet.out, head, 5, sheet.reasons[i]);
    }
    return tmk_deliver(program, &sheet.out, nullptr);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"save", required_argument, nullptr, 's'}, {0}};
    const char *folder = nullptr;
    char error[TMK_REASON_SIZE];
    int option;
    while ((option = getopt_long(argc, argv, "s:", options, nullptr)) == 's')
        folder = optarg;
    bool done = option != -1 || optind < argc ? tmk_complain(argv[0], "see %s --help", argv[0])
                : folder && !tmk_record_node(folder, error) ? tmk_complain(argv[0], "%s", error)
                                                            : show(argv[0]);
    return done ? 0 : TMK_EXIT_TROUBLE;
}

const struct tmk_command tmk_info_command = {
    .summary = "say what this machine can measure, and why not the rest",
    .help = "Usage: tallymark info [OPTION]\n"
            "Say what this machine can measure for you, by trying each kind of counter. For the\n"
            "rest, say why not and what to ask an administrator for. Run it on a compute node:\n"
            "login nodes often differ.\n\n"
            "Options:\n"
            "  -s, --save=FOLDER  also record the node's description in a new folder, to send\n"
            "                       with a bug report\n\n"
            "Examples:\n"
            "  srun -n 1 tallymark info\n"
            "  TALLYMARK_EVENTS=flops,caches tallymark info\n",
    .run = run};
