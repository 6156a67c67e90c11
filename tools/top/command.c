/* `tallymark top`: the options, and the loop that samples and shows. */
#include "tools/command.h"
#include "component/clock.h"
#include "tools/cli.h"
#include "tools/top/show.h"
#include "tools/top/terminal.h"

#include <getopt.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum format { TABLE, CSV, JSON, FORMATS };
static const char *const format_names[FORMATS] = {"table", "csv", "json"};

struct session {
    const char *program;
    int format;
    double interval, count;
    bool live;
    int signals;
    uint64_t samples;
    struct tmk_top top;
    struct tmk_terminal terminal;
    struct tmk_top_gaps told;
};

static bool take_option(struct session *session, int option)
{
    const char *program = session->program;
    switch (option) {
    case 'f':
        session->format = tmk_choose(program, "--format", optarg, format_names, FORMATS);
        return session->format >= 0;
    case 'i':
        return tmk_parse_amount(program, "--interval", optarg, "s", &session->interval) &&
               ((session->interval >= 0.01 && session->interval <= 86400) ||
                tmk_complain(program, "--interval is from 0.01 to 86400 seconds"));
    case 'n':
        return tmk_parse_amount(program, "--count", optarg, "", &session->count) &&
               ((session->count >= 1 && session->count == floor(session->count)) ||
                tmk_complain(program, "--count is a whole number, 1 or more"));
    default:
        return tmk_complain(program, "see %s --help", program);
    }
}

/* In a pipe, each reason goes to standard error once. */
static void tell_new_gaps(struct session *session)
{
    size_t known = session->told.count;
    tmk_top_find_gaps(&session->top, &session->told);
    for (; known < session->told.count; known++) {
        struct tmk_buffer line = {};
        tmk_top_put_gap(&line, &session->told.gaps[known]);
        tmk_complain(session->program, "%.*s", (int)line.size, line.bytes);
        free(line.bytes);
    }
}

static bool show(struct session *session)
{
    struct tmk_buffer out = {}, table = {};
    if (session->live) {
        if (session->samples)
            tmk_top_put_table(&table, &session->top, tmk_terminal_width());
        else
            tmk_put(&table, "tallymark top: measuring; q quits\n");
        tmk_terminal_draw(&session->terminal, &table, &out);
        free(table.bytes);
    } else if (session->format == TABLE) {
        tmk_put(&out, session->samples > 1 ? "\n" : "");
        tmk_top_put_table(&out, &session->top, tmk_output_width());
    } else {
        tell_new_gaps(session);
        if (session->format == CSV && session->samples == 1)
            tmk_top_put_csv_header(&out, &session->top);
        (session->format == CSV ? tmk_top_put_csv : tmk_top_put_json)(&out, &session->top);
    }
    return tmk_deliver(session->program, &out, nullptr) && fflush(stdout) == 0;
}

/* False if the user stops the command. */
static bool take_signal(struct session *session)
{
    struct signalfd_siginfo signal;
    if (read(session->signals, &signal, sizeof signal) != sizeof signal)
        return true;
    if (signal.ssi_signo == SIGCONT && session->live)
        tmk_terminal_enter(&session->terminal);
    return signal.ssi_signo == SIGCONT || signal.ssi_signo == SIGWINCH;
}

static bool wait_until(struct session *session, uint64_t deadline)
{
    for (uint64_t now; (now = tmk_monotonic_ns()) < deadline;) {
        struct pollfd sources[] = {{session->signals, POLLIN, 0},
                                   {session->terminal.reads_keys ? STDIN_FILENO : -1, POLLIN, 0}};
        struct timespec wait = tmk_timespec_of(deadline - now);
        if (ppoll(sources, 2, &wait, nullptr) <= 0)
            continue;
        if ((sources[0].revents && !take_signal(session)) ||
            (sources[1].revents && !tmk_terminal_take_keys(&session->terminal)) ||
            (session->live && !show(session)))
            return false;
    }
    return true;
}

static int open_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCONT, SIGWINCH};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], nullptr, &action) == 0 &&
            action.sa_handler != SIG_IGN) /* nohup */
            sigaddset(&signals, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static bool watch(struct session *session)
{
    uint64_t step = (uint64_t)(session->interval * 1e9), deadline = session->top.start_ns;
    bool working = !session->live || show(session);
    while (working && (double)session->samples < session->count) {
        /* After a stall, keep the interval rather than hurry to catch up. */
        uint64_t now = tmk_monotonic_ns();
        deadline = (deadline + step / 2 > now ? deadline : now) + step;
        if (!wait_until(session, deadline))
            break;
        session->samples++;
        working =
            (tmk_top_sample(&session->top) || tmk_complain(session->program, "out of memory")) &&
            show(session);
    }
    return working;
}

static int measure(struct session *session)
{
    if (!tmk_top_open(&session->top)) {
        tmk_complain(session->program, "cannot find the CPUs in /sys/devices/system/cpu");
        return TMK_EXIT_TROUBLE;
    }
    const char *refusal = tmk_top_refusal(&session->top);
    if (refusal) {
        tmk_complain(session->program, "%s", refusal);
        return 1;
    }
    if (session->live)
        tmk_terminal_enter(&session->terminal);
    bool worked = watch(session);
    tmk_terminal_leave(&session->terminal);
    return worked ? 0 : TMK_EXIT_TROUBLE;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, nullptr, 'f'},
                                            {"interval", required_argument, nullptr, 'i'},
                                            {"count", required_argument, nullptr, 'n'},
                                            {0}};
    bool is_terminal = isatty(STDOUT_FILENO);
    struct session session = {
        .program = argv[0], .format = is_terminal ? TABLE : CSV, .interval = 1, .count = INFINITY};
    for (int option; (option = getopt_long(argc, argv, "f:i:n:", options, nullptr)) != -1;)
        if (!take_option(&session, option))
            return TMK_EXIT_TROUBLE;
    if (optind < argc && !take_option(&session, '?'))
        return TMK_EXIT_TROUBLE;
    const char *kind = getenv("TERM");
    session.live = is_terminal && session.format == TABLE && kind && strcmp(kind, "dumb") != 0;

    struct rlimit descriptors; /* a large node needs thousands */
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    session.signals = open_signals();
    int status = measure(&session);
    tmk_top_close(&session.top);
    return status;
}

const struct tmk_command tmk_top_command = {
    .summary = "show what each socket and core is doing now",
    .help = "Usage: tallymark top [OPTION]...\n"
            "Show each socket's memory bandwidth and power, and each core's FLOP/s, instructions\n"
            "per cycle and effective clock, for everything that runs on this node. Without a PMU,\n"
            "cores show page faults, switches and migrations. In a terminal it is a live screen:\n"
            "q quits, and j, k, space and b scroll. In a pipe it writes CSV.\n\n"
            "It needs kernel.perf_event_paranoid 0 or less, CAP_PERFMON or root. The status is 1\n"
            "if nothing can be counted.\n\n"
            "Options:\n"
            "  -i, --interval=SECONDS  time between samples (default 1)\n"
            "  -n, --count=N           stop after N samples\n"
            "  -f, --format=FORMAT     table, csv, or json for one object on each line\n\n"
            "Examples:\n"
            "  tallymark top\n"
            "  tallymark top --interval 10 --count 60 >node.csv\n",
    .run = run};
