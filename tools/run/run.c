/* tallymark run: measures a program as it is. */
#include "component/clock.h"
#include "markers/settings.h"
#include "tools/command.h"
#include "tools/run/child.h"
#include "tools/run/environment.h"
#include "tools/run/results.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: tallymark run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "Measure a program without rebuilding it: the whole run with all its threads and\n"
    "child processes, its time in MPI, and its tallymark, LIKWID, PAPI or Kokkos\n"
    "markers. It may stand before or after mpirun or srun. The table goes to\n"
    "standard error. Input, output, signals and the exit status are the program's.\n"
    "\n"
    "Options:\n"
    "  -e, --events=LIST  groups and events to count, as 'tallymark list' names them;\n"
    "                     the default is TALLYMARK_EVENTS, PAPI_EVENTS or roofline\n"
    "  -o, --output=FILE  where to save the profile, a file or a folder; the default\n"
    "                     is TALLYMARK_OUTPUT or a new file named after the program\n"
    "\n"
    "Examples:\n"
    "  tallymark run ./solver input.dat\n"
    "  mpirun -n 4 tallymark run -o solver.json -- ./solver\n"
    "  tallymark run -e MEM_DP -- srun ./built-with-likwid\n"
    "  tallymark run -e task-clock,page-faults -- make -j4\n";

struct launch {
    struct tmk_results results;
    char libraries[PATH_MAX];
    int listener;
};

/* PAPI's high-level API writes EVENT=delta or EVENT=instant. */
static void adopt_papi_events(void)
{
    const char *wanted = getenv("PAPI_EVENTS");
    char *events = wanted ? strdup(wanted) : nullptr;
    static const char *const modes[] = {"=delta", "=instant"};
    for (size_t i = 0; events && i < sizeof modes / sizeof *modes; i++)
        for (char *mode; (mode = strstr(events, modes[i]));)
            memset(mode, ' ', strlen(modes[i]));
    if (events)
        setenv("TALLYMARK_EVENTS", events, false);
    free(events);
}

/* Several -e add up, as they do for perf. */
static bool read_options(int argc, char **argv)
{
    static const struct option options[] = {{"events", required_argument, nullptr, 'e'},
                                            {"output", required_argument, nullptr, 'o'},
                                            {nullptr, 0, nullptr, 0}};
    bool has_events = false;
    for (int option; (option = getopt_long(argc, argv, "+e:o:", options, nullptr)) != -1;) {
        if (option == 'o') {
            setenv("TALLYMARK_OUTPUT", optarg, true);
        } else if (option == 'e') {
            if (!has_events)
                unsetenv("TALLYMARK_EVENTS");
            tmk_append_to_variable("TALLYMARK_EVENTS", ',', optarg);
            has_events = true;
        } else {
            return false;
        }
    }
    if (optind == argc)
        fprintf(stderr, "%s: no program was named\n", argv[0]);
    return optind < argc;
}

static void prepare_child(void *context)
{
    const struct launch *launch = context;
    tmk_prepare_environment(launch->libraries, launch->results.argv);
}

static void serve(void *context)
{
    struct launch *launch = context;
    tmk_channel_receive(launch->listener, tmk_results_take, &launch->results);
}

static int report_exec_failure(const char *program, int error)
{
    fprintf(stderr, "tallymark run: %s: %s\n", program, strerror(error));
    return tmk_exec_failure_status(error);
}

static int measure(struct launch *launch)
{
    struct tmk_results *results = &launch->results;
    struct tmk_child child;
    launch->listener = tmk_channel_listen(results->receipt);
    if (launch->listener < 0 || !tmk_child_fork(&child, results->argv, prepare_child, launch) ||
        !(results->family = tmk_family_open(results->events, child.pid))) {
        perror("tallymark run: cannot start the program");
        return TMK_EXIT_TROUBLE;
    }
    uint64_t began = tmk_monotonic_ns();
    int error = tmk_child_release(&child);
    tmk_child_wait(&child, launch->listener, serve, launch);
    uint64_t ns = tmk_monotonic_ns() - began;
    close(launch->listener);
    if (error)
        report_exec_failure(results->argv[0], error);
    else
        tmk_results_publish(results, ns, child.status);
    tmk_family_close(results->family);
    return tmk_child_mirror_end(&child);
}

static int run(int argc, char **argv)
{
    if (!read_options(argc, argv)) {
        fprintf(stderr, "Try '%s --help'.\n", argv[0]);
        return TMK_EXIT_TROUBLE;
    }
    char **program = argv + optind;
    if (tmk_enable_setting() == TMK_SWITCH_OFF) {
        execvp(program[0], program);
        return report_exec_failure(program[0], errno);
    }
    static struct launch launch;
    if (!tmk_find_libraries(launch.libraries)) {
        fprintf(stderr, "%s: libtallymark-run.so is not where it was installed; reinstall\n",
                argv[0]);
        return TMK_EXIT_TROUBLE;
    }
    adopt_papi_events();
    return tmk_results_begin(&launch.results, program) ? measure(&launch) : TMK_EXIT_TROUBLE;
}

const struct tmk_command tmk_run_command = {"measure a program without rebuilding it", help, run};
