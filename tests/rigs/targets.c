/* The page offers RDPMC for other threads, whole CPUs and topdown events, where the instruction
 * returns something else. On a simulated Ice Lake, readers of those must not take it. */
#include "component/clock.h"
#include "component/reader.h"
#include "tests/check.h"
#include "tests/rigs/mix.h"

#include <pthread.h>
#include <unistd.h>

static const struct sim_node *node;
static struct sim_work work;
static pthread_barrier_t step;
static pid_t worker_id;

static void ignore(void *, const char *) {}

static void execute_here(void) { node->execute(&work); }

static void *worker(void *unused)
{
    worker_id = gettid();
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    execute_here();
    pthread_barrier_wait(&step);
    return unused;
}

static void execute_in_worker(void)
{
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
}

/* The last of the events, over one execution; -1 if it is not measured. */
static double count(const char *events, struct tmk_target target, void (*execute)(void))
{
    enum { WORDS = 32 };
    uint64_t words[WORDS] = {}, before[WORDS];
    struct tmk_plan *plan = tmk_plan_new(events, TMK_PLAN_TOTALS, ignore, nullptr);
    CHECK(plan && tmk_plan_width(plan) <= WORDS);
    struct tmk_reader *reader = tmk_reader_open(plan, target);
    CHECK(reader);
    tmk_reader_read(reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, words);
    memcpy(before, words, sizeof words);
    execute();
    tmk_reader_read(reader, tmk_clock_now(), TMK_PLACE_OUTSIDE, words);
    for (size_t i = 0; i < WORDS; i++)
        words[i] -= before[i];
    struct tmk_figure figure = tmk_reader_evaluate(reader, tmk_plan_metric_count(plan) - 1, words);
    tmk_reader_close(reader);
    tmk_plan_free(plan);
    return figure.reason ? -1 : figure.value;
}

int main(void)
{
    const struct tmk_target self = {.kind = TMK_TARGET_SELF};
    pthread_t thread;
    node = sim_node();
    work = mix_of_arithmetic(node);
    tmk_clock_start();
    pthread_barrier_init(&step, nullptr, 2);
    CHECK(pthread_create(&thread, nullptr, worker, nullptr) == 0);
    pthread_barrier_wait(&step);

    struct tmk_target other = {.kind = TMK_TARGET_TASK, .id = worker_id};
    struct tmk_target cpu = {.kind = TMK_TARGET_CPU}, cpus = {.kind = TMK_TARGET_ALL_CPUS};
    CHECK_EQUAL(count("instructions:u", other, execute_in_worker), work.instructions);
    CHECK_EQUAL(count("instructions:u", cpu, execute_here), work.instructions);
    CHECK_EQUAL(count("instructions:u", cpus, execute_here), work.instructions);
    CHECK_EQUAL(node->statistics().rdpmcs, 0);
    pthread_join(thread, nullptr);

    CHECK_EQUAL(count("cpu/slots/", self, execute_here), 4 * SIM_CORE_GHZ * work.ns);
    CHECK_EQUAL(count("cpu/topdown-retiring/", self, execute_here), SIM_CORE_GHZ * work.ns);
    CHECK_EQUAL(node->statistics().topdown_rdpmcs, 0);

    CHECK_EQUAL(count("instructions:u", self, execute_here), work.instructions);
    CHECK(node->statistics().rdpmcs > 0);
    CHECK_EQUAL(node->statistics().open_events, 0);
    return 0;
}
