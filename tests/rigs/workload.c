/* Marks regions of known work on the simulated node, and prints what they hold as JSON.
 * Usage: workload SCENARIO */
#include "tests/check.h"
#include "tests/rigs/mix.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <tallymark.h>
#include <unistd.h>

enum { ROUNDS = 10, THREADS = 3, E_CORE = 3 };

static const struct sim_node *node;
static struct sim_work arithmetic, instant, loads, triad;

/* Each lasts some 500 ticks, so that multiplexed groups take many turns. */
static void describe_work(void)
{
    arithmetic = mix_of_arithmetic(node);
    /* Work that takes no time leaves the pages untouched, as real work between switches does. */
    instant = arithmetic;
    instant.ns = 0;
    arithmetic.ns = 2000000011;
    /* Demand loads alone, which every core-side estimate must see in full. */
    loads = arithmetic;
    loads.lines[SIM_LOAD][SIM_L3] = 700001;
    loads.lines[SIM_LOAD][SIM_LOCAL_DRAM] = 500009;
    loads.lines[SIM_LOAD][SIM_REMOTE_DRAM] = 200003;
    /* Mostly prefetched, and written back. */
    triad = (struct sim_work){.ns = arithmetic.ns, .instructions = 1000003};
    triad.lines[SIM_LOAD][SIM_LOCAL_DRAM] = 110000;
    triad.lines[SIM_L1_PREFETCH][SIM_LOCAL_DRAM] = 230000;
    triad.lines[SIM_L2_PREFETCH][SIM_LOCAL_DRAM] = 1200000;
    triad.lines[SIM_L3_PREFETCH][SIM_LOCAL_DRAM] = 460000;
    triad.lines[SIM_STORE][SIM_LOCAL_DRAM] = 1000000;
    triad.lines[SIM_WRITE_BACK][SIM_LOCAL_DRAM] = 1000000;
}

static void mark(const char *name, const struct sim_work *work)
{
    CHECK_EQUAL(tallymark_begin(name), 0);
    node->execute(work);
    CHECK_EQUAL(tallymark_end(name), 0);
}

static void mix(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        mark("arithmetic", &arithmetic);
        mark("loads", &loads);
        node->execute(&arithmetic); /* outside any region */
        mark("triad", &triad);
    }
    for (int round = 0; round < ROUNDS; round++)
        mark("instant", &instant);
}

static void team(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        tallymark_begin("team");
#pragma omp parallel num_threads(THREADS)
        {
            node->execute(&arithmetic);
            mark("inside", &arithmetic);
        }
        tallymark_end("team");
    }
}

static void hybrid(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        mark("p-core", &arithmetic);
        tallymark_begin("both");
        node->execute(&arithmetic);
        node->migrate(E_CORE);
        node->execute(&arithmetic);
        tallymark_end("both");
        mark("e-core", &arithmetic);
        node->migrate(0);
    }
}

/* Another user takes every general counter, and gives them back. */
static void eviction(void)
{
    enum { ALL = 8 };
    for (int round = 0; round < ROUNDS; round++) {
        mark("on", &arithmetic);
        tallymark_begin("leaving");
        node->execute(&arithmetic);
        node->take_counters(ALL);
        node->execute(&arithmetic);
        tallymark_end("leaving");
        mark("off", &arithmetic);
        tallymark_begin("returning");
        node->execute(&arithmetic);
        node->take_counters(0);
        node->execute(&arithmetic);
        tallymark_end("returning");
    }
}

/* Any system call but the return from an emulated RDPMC, and the exit, kills the process. */
static void quiet(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_rt_sigreturn, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_exit_group, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    mark("instant", &instant);
    struct sim_statistics before = node->statistics();
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        SKIP("this kernel has no seccomp filters");
    for (int pair = 0; pair < 200; pair++)
        mark("instant", &instant);
    struct sim_statistics after = node->statistics();
    bool silent = after.system_calls == before.system_calls && after.rdpmcs >= before.rdpmcs + 400;
    syscall(SYS_exit_group, !silent);
}

static void print_expectations(void)
{
    double dp = mix_flops(&arithmetic, SIM_DOUBLE), sp = mix_flops(&arithmetic, SIM_SINGLE);
    double scalar = mix_flops_of_width(&arithmetic, SIM_DOUBLE, SIM_SCALAR) +
                    mix_flops_of_width(&arithmetic, SIM_SINGLE, SIM_SCALAR);
    double load_lines = 0, triad_lines = 0;
    for (int request = 0; request < SIM_REQUESTS; request++)
        for (int supplier = SIM_LOCAL_DRAM; supplier < SIM_SUPPLIERS; supplier++) {
            load_lines += (double)loads.lines[request][supplier];
            triad_lines += (double)triad.lines[request][supplier];
        }
    const struct {
        const char *name;
        double each;
    } sums[] = {{"flops", dp + sp},
                {"flops_dp", dp},
                {"flops_sp", sp},
                {"flops_vector", dp + sp - scalar},
                {"instructions", (double)arithmetic.instructions},
                {"cycles", (double)arithmetic.ns * SIM_CORE_GHZ},
                {"branch_count", (double)arithmetic.branches},
                {"branch_misses", (double)arithmetic.mispredictions},
                {"load_lines", load_lines},
                {"triad_lines", triad_lines},
                {"triad_l3_prefetches", (double)triad.lines[SIM_L3_PREFETCH][SIM_LOCAL_DRAM]}};
    putchar('{');
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++)
        printf("\"%s\": %.0f, ", sums[i].name, ROUNDS * sums[i].each);
    struct sim_statistics seen = node->statistics();
    printf("\"rdpmcs\": %.0f, \"preemptions\": %.0f, \"rotations\": %.0f, \"unmodelled\": %.0f}\n",
           (double)seen.rdpmcs, (double)seen.preemptions, (double)seen.rotations,
           (double)seen.unmodelled);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"mix", mix}, {"team", team}, {"hybrid", hybrid}, {"eviction", eviction}, {"quiet", quiet}};
    node = sim_node();
    describe_work();
    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            print_expectations();
            return 0;
        }
    FAIL("usage: workload SCENARIO");
}
