/* tallymark peak: measures the node's roofline ceilings, shows them and keeps them for reports. */
#include "tools/command.h"
#include "component/machine.h"
#include "component/text.h"
#include "tools/peak/search.h"

#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char help[] =
    "Usage: tallymark peak [OPTION]...\n"
    "Measure this node's highest FLOP/s and its cache and memory bandwidths.\n"
    "\n"
    "It uses one thread on each core that it is allowed to run on, and then one\n"
    "core alone. Run it once for each kind of node, on a node that is otherwise\n"
    "idle. Reports find the result by the CPU's name, and draw their roofline\n"
    "from it.\n"
    "\n"
    "Options:\n"
    "  -o, --output FILE     keep the ceilings here, and not in $TALLYMARK_PEAK or\n"
    "                        ~/.local/share/tallymark\n"
    "  -s, --seconds NUMBER  how long to measure (default 8); up to twice as long\n"
    "                        on a busy node\n"
    "\n"
    "Examples:\n"
    "  srun --exclusive -N 1 -n 1 --cpu-bind=none tallymark peak\n"
    "  taskset -c 0-15 tallymark peak -o one-socket.json\n";

struct results {
    struct tmk_record all[TMK_CEILING_COUNT], one[TMK_CEILING_COUNT];
    int cores, sockets, cores_of_node;
};

static void read_options(int argc, char **argv, const char **output, double *seconds)
{
    static const struct option known[] = {{"output", required_argument, nullptr, 'o'},
                                          {"seconds", required_argument, nullptr, 's'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "o:s:", known, nullptr)) != -1;) {
        if (option == 'o')
            *output = optarg;
        else if (option != 's')
            errx(TMK_EXIT_TROUBLE, "see tallymark peak --help");
        else if (!tmk_parse_real(optarg, seconds) || *seconds <= 0 || *seconds > 3600)
            errx(TMK_EXIT_TROUBLE, "--seconds takes a number above 0 and up to 3600, not '%s'",
                 optarg);
    }
    if (optind < argc)
        errx(TMK_EXIT_TROUBLE, "'%s' is not an option; see tallymark peak --help", argv[optind]);
}

static void measure(double seconds, struct results *results)
{
    hwloc_topology_t topology;
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    if (!allowed || hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) != 0 ||
        hwloc_topology_load(topology) != 0 ||
        hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD) != 0)
        err(TMK_EXIT_TROUBLE, "cannot learn the node's topology");
    if (!hwloc_topology_is_thissystem(topology))
        errx(TMK_EXIT_TROUBLE, "hwloc describes another machine; unset the HWLOC_ variables");

    size_t room = tmk_memory_room();
    struct tmk_seats all = tmk_seats_choose(topology, allowed, INT_MAX, room),
                     one = tmk_seats_choose(topology, allowed, 1, room);
    if (!all.count || !one.count)
        errx(TMK_EXIT_TROUBLE, "found no CPU to run on");
    results->cores = all.count;
    results->sockets = all.sockets;
    results->cores_of_node = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    if (all.count > 1)
        tmk_search_ceilings(topology, &all, seconds / 2, results->all);
    tmk_search_ceilings(topology, &one, all.count > 1 ? seconds / 2 : seconds, results->one);
    if (all.count == 1)
        memcpy(results->all, results->one, sizeof results->all);

    free(all.items);
    free(one.items);
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(topology);
}

static struct tmk_ceilings as_ceilings(const struct results *results)
{
    struct tmk_ceilings ceilings = {.cores = results->cores, .sockets = results->sockets};
    snprintf(ceilings.cpu, sizeof ceilings.cpu, "%s", tmk_cpu_text());
    snprintf(ceilings.instructions, sizeof ceilings.instructions, "%s",
             results->all[TMK_CEILING_FLOPS_DP].kernel);
    gethostname(ceilings.node, sizeof ceilings.node - 1);
    strftime(ceilings.date, sizeof ceilings.date, "%FT%TZ", gmtime(&(time_t){time(nullptr)}));
    for (int i = 0; i < TMK_CEILING_COUNT; i++) {
        ceilings.all_cores[i] = results->all[i].sample.rate;
        ceilings.one_core[i] = results->one[i].sample.rate;
        ceilings.disturbed |=
            results->all[i].sample.is_disturbed || results->one[i].sample.is_disturbed;
    }
    return ceilings;
}

static void print_rate(const struct tmk_record *record)
{
    if (record->sample.rate > 0)
        printf(" %c%10.1f", record->sample.is_disturbed ? '*' : ' ', record->sample.rate * 1e-9);
    else
        printf("%12s", "n/a");
}

static void print(const struct results *results, const struct tmk_ceilings *ceilings)
{
    static const char *const names[TMK_CEILING_COUNT] = {
        "double GFLOP/s", "single GFLOP/s", "L1 GB/s", "L2 GB/s", "L3 GB/s", "memory GB/s"};
    printf("%s\n\n%-14s%6d core%s%12s  %s\n", ceilings->cpu, "", results->cores,
           results->cores == 1 ? " " : "s", "one alone", "best kernel");
    for (int i = 0; i < TMK_CEILING_COUNT; i++) {
        printf("%-14s", names[i]);
        print_rate(&results->all[i]);
        print_rate(&results->one[i]);
        printf("  %s\n", results->all[i].kernel    ? results->all[i].kernel
                         : i == TMK_CEILING_MEMORY ? "too little memory; give the job more"
                                                   : "the system reports no such cache");
    }
    putchar('\n');
    if (ceilings->disturbed)
        puts("* Too low, since other programs shared the CPUs; measure again on an idle node.");
    if (results->cores < results->cores_of_node)
        printf(
            "Only %d of the node's %d cores were allowed; for all, run unbound on a whole node.\n",
            results->cores, results->cores_of_node);
}

/* A run on part of a node, or on a busy one, does not replace a better one unasked. */
static bool holds_better(const char *path, const struct tmk_ceilings *fresh)
{
    struct tmk_ceilings old;
    char error[TMK_ERROR_SIZE];
    return tmk_ceilings_load(&old, path, error) && !strcmp(old.cpu, fresh->cpu) && !old.disturbed &&
           (old.cores > fresh->cores || (old.cores == fresh->cores && fresh->disturbed));
}

static int run(int argc, char **argv)
{
    const char *output = nullptr;
    double seconds = 8;
    read_options(argc, argv, &output, &seconds);
    char *path = output ? strdup(output) : tmk_ceilings_default_path(tmk_cpu_text());
    if (!path)
        errx(TMK_EXIT_TROUBLE, "there is no home folder to keep the ceilings in; use --output");

    struct results results = {};
    measure(seconds, &results);
    struct tmk_ceilings ceilings = as_ceilings(&results);
    print(&results, &ceilings);

    char error[TMK_ERROR_SIZE];
    int status = 0;
    if (!output && holds_better(path, &ceilings)) {
        printf("Not saved: %s has a run on more cores or a quieter node. Name it with --output to "
               "replace it.\n",
               path);
    } else if (tmk_ceilings_save(&ceilings, path, error)) {
        printf("Saved in %s\n", path);
    } else {
        warnx("%s", error);
        status = TMK_EXIT_TROUBLE;
    }
    free(path);
    return status;
}

const struct tmk_command tmk_peak_command = {"measure the node's roofline ceilings", help, run};
