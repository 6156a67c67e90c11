/* tallymark selftest: kernels of known work against this node's counters. */
#include "tools/command.h"

#include "component/machine.h"
#include "tools/peak/kernels.h"
#include "tools/peak/seats.h"
#include "tools/selftest/trial.h"

#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

static const char help[] =
    "Usage: tallymark selftest\n"
    "Check this node's counters against kernels of known FLOPs and bytes.\n"
    "\n"
    "It counts FLOPs for each instruction set, memory traffic on each socket that\n"
    "it may run on, and page faults, and prints measured beside expected. An exact\n"
    "count must be within 1%, memory traffic within 10% and an estimate within 25%.\n"
    "Run it on a node that is otherwise idle.\n"
    "\n"
    "The exit status is 0 if all that could be measured agrees, 1 if something\n"
    "disagrees, and 2 if nothing could be measured.\n"
    "\n"
    "Examples:\n"
    "  srun --exclusive -N 1 -n 1 --cpu-bind=none tallymark selftest\n"
    "  TALLYMARK_GROUPS=new-cpu.groups tallymark selftest\n";

enum { STEPS = 4000000, PASSES = 4, PAGES = 4096 };
static const double count_tolerance = 0.01, traffic_tolerance = 0.1;

static void run_flops(const void *kernel) { (*(tmk_flop_kernel *const *)kernel)(STEPS, 1e-9); }

/* A metric of one precision must also stay at zero for the other. */
static void try_flops(const char *metric, bool counts_doubles, bool counts_singles,
                      struct tmk_score *score)
{
    if (!tmk_trial_is_possible(metric))
        return;
    for (const struct tmk_instruction_set *const *sets = tmk_instruction_sets(); *sets; sets++) {
        const struct tmk_instruction_set *set = *sets;
        for (int is_double = 1; is_double >= 0; is_double--) {
            char kernel[48];
            snprintf(kernel, sizeof kernel, "%s, %s", set->name, is_double ? "double" : "single");
            size_t lanes = set->vector_bytes() / (is_double ? sizeof(double) : sizeof(float));
            double flops = (double)STEPS * set->chains * set->flops_per_lane * (double)lanes;
            tmk_trial_run(
                &(struct tmk_trial){kernel, metric, run_flops,
                                    is_double ? &set->doubles : &set->singles,
                                    (is_double ? counts_doubles : counts_singles) ? flops : 0,
                                    flops, count_tolerance, false},
                score);
        }
    }
}

static void *map(size_t bytes)
{
    void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(TMK_EXIT_TROUBLE, "cannot get %zu MiB of memory", bytes >> 20);
    return memory;
}

struct sweep {
    enum tmk_sweep kind;
    double *array;
    size_t bytes;
    size_t passes;
};

static void run_sweep(const void *context)
{
    const struct sweep *sweep = context;
    tmk_instruction_sets()[0]->sweeps[sweep->kind](sweep->array, sweep->array, sweep->array, 1e-9,
                                                   sweep->bytes / sizeof(double), sweep->passes);
}

/* The array is many times the caches, so a pass reads all of it, and an update writes it back. */
static void try_traffic_here(unsigned socket, size_t bytes, struct tmk_score *score)
{
    static const struct {
        enum tmk_sweep kind;
        const char *metric;
        int arrays;
    } cases[] = {{TMK_SWEEP_UPDATE, "bytes", 2},
                 {TMK_SWEEP_UPDATE, "bytes_written", 1},
                 {TMK_SWEEP_READ, "bytes", 1},
                 {TMK_SWEEP_READ, "bytes_read", 1}};
    struct sweep sweep = {TMK_SWEEP_UPDATE, map(bytes), bytes, 1};
    run_sweep(&sweep); /* gives it pages, on this socket */
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char kernel[48];
        bool writes = cases[i].kind == TMK_SWEEP_UPDATE;
        snprintf(kernel, sizeof kernel, "socket %u, %s", socket, writes ? "update" : "read");
        sweep.kind = cases[i].kind;
        sweep.passes = PASSES;
        double traffic = (double)bytes * PASSES * cases[i].arrays;
        tmk_trial_run(&(struct tmk_trial){kernel, cases[i].metric, run_sweep, &sweep, traffic,
                                          traffic, traffic_tolerance, writes},
                      score);
    }
    munmap(sweep.array, bytes);
}

static void try_traffic(struct tmk_score *score)
{
    if (!tmk_trial_is_possible("bytes"))
        return;
    hwloc_topology_t topology;
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc(), here = hwloc_bitmap_alloc();
    if (!allowed || !here || hwloc_topology_init(&topology) || hwloc_topology_load(topology) ||
        hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD))
        err(TMK_EXIT_TROUBLE, "cannot learn the node's topology");
    for (hwloc_obj_t socket = nullptr;
         (socket = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PACKAGE, socket));) {
        hwloc_bitmap_and(here, allowed, socket->cpuset);
        struct tmk_seats seats = tmk_seats_choose(topology, here, 1, tmk_memory_room());
        if (seats.count) {
            const struct tmk_seat *seat = seats.items;
            unsigned number = (unsigned)tmk_socket_of_cpu((int)seat->cpu->os_index);
            size_t bytes = seat->bytes[TMK_CEILING_MEMORY] / TMK_PEAK_BLOCK * TMK_PEAK_BLOCK;
            if (bytes && !hwloc_set_cpubind(topology, seat->cpu->cpuset, HWLOC_CPUBIND_THREAD))
                try_traffic_here(number, bytes, score);
            else
                printf("socket %-15u n/a: %s\n", number,
                       bytes ? "cannot run there" : "too little memory; give the job more");
        }
        free(seats.items);
    }
    hwloc_set_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD);
    hwloc_topology_destroy(topology);
    hwloc_bitmap_free(allowed);
    hwloc_bitmap_free(here);
}

/* A sanitizer's bookkeeping would fault pages of its own. */
[[gnu::no_sanitize_address]] static void touch_pages(const void *)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *pages = map(PAGES * size);
    madvise((void *)pages, PAGES * size, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < PAGES; page++)
        pages[page * size] = 1;
    munmap((void *)pages, PAGES * size);
}

static int run(int argc, char **argv)
{
    if (argc > 1)
        errx(TMK_EXIT_TROUBLE, "'%s' is not an option; see tallymark selftest --help", argv[1]);
    struct tmk_score score = {};
    printf("%s\n\n", tmk_cpu_text());
    tmk_trial_print_heading();
    try_flops("flops", true, true, &score);
    try_flops("flops_dp", true, false, &score);
    try_flops("flops_sp", false, true, &score);
    try_traffic(&score);
    bool had_hardware = score.agreed + score.disagreed > 0;
    if (tmk_trial_is_possible("page_faults"))
        tmk_trial_run(&(struct tmk_trial){"new pages", "page_faults", touch_pages, nullptr, PAGES,
                                          PAGES, count_tolerance, false},
                      &score);

    printf("\n%d of %d counts agree.\n", score.agreed, score.agreed + score.disagreed);
    if (score.disagreed)
        puts("Do not rely on those that failed. If the node was idle, report this table with the\n"
             "folder that `tallymark info --save` makes.");
    else if (!had_hardware)
        puts("No FLOP or byte counter could be checked; the lines with n/a say why.");
    return score.disagreed ? 1 : score.agreed ? 0 : TMK_EXIT_TROUBLE;
}

const struct tmk_command tmk_selftest_command = {"check the node's counters against known work",
                                                 help, run};
