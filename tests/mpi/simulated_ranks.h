/* Drives the real reduction for any number of ranks in one process. When a rank receives from a
 * child, the child runs then and there, on a clock of its own. */
#ifndef TMK_TESTS_SIMULATED_RANKS_H
#define TMK_TESTS_SIMULATED_RANKS_H

#include "mpi/tree.h"
#include "tests/check.h"

#include <time.h>

struct simulation {
    int size;
    struct tmk_profile *(*profile_of)(int rank, int size);
    double latency, seconds_per_byte;
    int unreachable; /* a rank whose profile is lost in transit, or 0 */
    int most_children;
    size_t largest_message;
};

struct simulated_rank {
    struct simulation *simulation;
    double clock, resumed; /* its own time, and the CPU time at which it last ran */
    int children, steps;   /* steps: the longest chain of messages that ends here */
    struct simulated_rank *child;
    int parent, sent, taken;
    struct {
        void *bytes;
        size_t size;
    } messages[2];
};

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static struct tmk_profile *simulate_rank(struct simulated_rank *self, int rank);

static bool simulated_send(const struct tmk_channel *channel, int to, const void *bytes,
                           size_t size)
{
    struct simulated_rank *self = channel->context;
    CHECK(to == self->parent && self->sent < 2);
    CHECK(self->messages[self->sent].bytes = malloc(size));
    memcpy(self->messages[self->sent].bytes, bytes, size);
    self->messages[self->sent++].size = size;
    if (size > self->simulation->largest_message)
        self->simulation->largest_message = size;
    return true;
}

static bool simulated_receive(const struct tmk_channel *channel, int from, void *bytes, size_t size)
{
    struct simulated_rank *self = channel->context;
    struct simulation *simulation = self->simulation;
    self->clock += cpu_seconds() - self->resumed;
    if (!self->child) {
        CHECK(self->child = calloc(1, sizeof *self->child));
        *self->child = (struct simulated_rank){.simulation = simulation, .parent = channel->rank};
        tmk_profile_free(simulate_rank(self->child, from));
        self->steps = 1 + (self->child->steps > self->steps ? self->child->steps : self->steps);
        if (++self->children > simulation->most_children)
            simulation->most_children = self->children;
    }
    struct simulated_rank *child = self->child;
    CHECK(child->taken < child->sent && child->messages[child->taken].size == size);
    memcpy(bytes, child->messages[child->taken].bytes, size);
    free(child->messages[child->taken++].bytes);
    self->clock = (child->clock > self->clock ? child->clock : self->clock) + simulation->latency +
                  (double)size * simulation->seconds_per_byte;
    bool lost = child->taken == 2 && from == simulation->unreachable;
    if (child->taken == child->sent) {
        free(child);
        self->child = nullptr;
    }
    self->resumed = cpu_seconds();
    return !lost;
}

static struct tmk_profile *simulate_rank(struct simulated_rank *self, int rank)
{
    struct tmk_channel channel = {rank, self->simulation->size, simulated_send, simulated_receive,
                                  self};
    struct tmk_profile *profile = self->simulation->profile_of(rank, channel.size);
    bool measured = true;
    self->resumed = cpu_seconds();
    tmk_tree_reduce(&channel, &profile, &measured);
    self->clock += cpu_seconds() - self->resumed;
    CHECK(!self->child);
    return profile;
}

/* A rank with `regions` regions, each called rank + 1 times. */
static struct tmk_profile *simulated_profile(int rank, int size, int regions)
{
    char name[32];
    struct tmk_profile *profile = tmk_profile_new();
    CHECK(profile);
    struct tmk_column flops = {.name = "flops", .source = "declared", .unit = "FLOP"};
    CHECK(tmk_profile_column(profile, &flops) == 0);
    struct tmk_value value = {.amount = 1e6};
    struct tmk_tally tally = {.calls = (uint64_t)rank + 1,
                              .ns = 1000000 + (uint64_t)rank,
                              .mpi_ns = 1000,
                              .mpi_calls = 1,
                              .values = &value};
    for (int i = 0; i <= regions; i++) {
        int length = snprintf(name, sizeof name, "region %d", i);
        int row = i ? tmk_profile_row(profile, TMK_TOTAL_ROW, name, length) : TMK_TOTAL_ROW;
        CHECK(tmk_profile_record(profile, (struct tmk_thread_identity){0, 0}, row, &tally));
    }
    snprintf(name, sizeof name, "node%d", rank / 128);
    CHECK(tmk_profile_close_rank(profile, &(struct tmk_rank_identity){.rank = rank,
                                                                      .job_size = size,
                                                                      .node = name,
                                                                      .complete = true,
                                                                      .measured = true,
                                                                      .times_mpi = true}));
    return profile;
}

#endif
