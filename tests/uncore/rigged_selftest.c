/* `tallymark selftest` with kernels that tell the rigs what real ones would have executed. */
#include "tests/rigs/node/sim.h"
#include "tests/uncore/traffic.h"
#include "tools/command.h"
#include "tools/peak/kernels.h"

enum { CHAINS = 12, VECTOR_BYTES = 32 };

extern const struct tmk_command tmk_selftest_command;

/* On the simulated node there are no stand-in boxes, and another test's must not be disturbed. */
static bool execute(const struct sim_work *work)
{
    const struct sim_node *node = dlsym(RTLD_DEFAULT, "sim_node_interface");
    if (node)
        node->execute(work);
    return node;
}

static double multiply_and_add(enum sim_precision precision, size_t steps)
{
    struct sim_work work = {.ns = 40000000, .instructions = steps * (CHAINS + 2)};
    work.fp[precision][SIM_256][SIM_FMA] = steps * CHAINS;
    execute(&work);
    return 0;
}

static double doubles(size_t steps, double growth)
{
    return growth * multiply_and_add(SIM_DOUBLE, steps);
}

static double singles(size_t steps, double growth)
{
    return growth * multiply_and_add(SIM_SINGLE, steps);
}

static void sweep_read(double *, const double *, const double *, double, size_t length,
                       size_t passes)
{
    size_t bytes = length * sizeof(double) * passes;
    struct sim_work work = {.ns = 40000000, .loads = bytes / VECTOR_BYTES};
    work.lines[SIM_LOAD][SIM_LOCAL_DRAM] = bytes / 64;
    if (!execute(&work))
        pretend_to_read((long)(bytes >> 20));
}

static void sweep_update(double *a, const double *b, const double *c, double s, size_t length,
                         size_t passes)
{
    sweep_read(a, b, c, s, length, passes);
    if (!execute(&(struct sim_work){.ns = 1000}))
        pretend_to_write((long)(length * sizeof(double) * passes >> 20));
}

static size_t vector_bytes(void) { return VECTOR_BYTES; }

const struct tmk_instruction_set *const *tmk_instruction_sets(void)
{
    static const struct tmk_instruction_set set = {
        "AVX2",
        CHAINS,
        2,
        vector_bytes,
        doubles,
        singles,
        {[TMK_SWEEP_READ] = sweep_read, [TMK_SWEEP_UPDATE] = sweep_update}};
    static const struct tmk_instruction_set *const sets[] = {&set, nullptr};
    return sets;
}

int main(int argc, char **argv) { return tmk_selftest_command.run(argc, argv); }
