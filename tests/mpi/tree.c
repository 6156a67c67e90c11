/* The reduction reaches every rank once, in a logarithmic number of steps, at any job size. */
#include "tests/mpi/simulated_ranks.h"

#include <jansson.h>
#include <unistd.h>

static struct tmk_profile *two_regions(int rank, int size)
{
    return simulated_profile(rank, size, 2);
}

static void expect_totals(struct tmk_profile *profile, int ranks, int64_t calls, bool complete)
{
    char path[] = "/tmp/tallymark-tree-XXXXXX", error[TMK_ERROR_SIZE];
    CHECK(!close(mkstemp(path)) && tmk_profile_save(profile, path, true, error));
    json_t *json = json_load_file(path, 0, nullptr);
    unlink(path);
    json_t *row = json_array_get(json_object_get(json, "regions"), 1);
    CHECK_EQUAL(json_number_value(json_object_get(row, "ranks")), ranks);
    CHECK_EQUAL(json_number_value(json_object_get(row, "calls")), calls);
    CHECK_EQUAL(json_is_true(json_object_get(json_object_get(json, "job"), "complete")), complete);
    json_decref(json);
    tmk_profile_free(profile);
}

/* Plays one rank of a broadcast: its parent's value is there already, since parents are lower. */
static int inbox[64];

static bool post(const struct tmk_channel *channel, int to, const void *bytes, size_t size)
{
    CHECK(to > channel->rank && to < channel->size && !inbox[to]);
    memcpy(&inbox[to], bytes, size);
    return true;
}

static bool fetch(const struct tmk_channel *channel, int from, void *bytes, size_t size)
{
    CHECK(from < channel->rank);
    memcpy(bytes, &inbox[channel->rank], size);
    return true;
}

int main(void)
{
    static const int sizes[] = {1, 2, 3, 7, 8, 9, 100, 1025, 5000};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        int size = sizes[i], log2_size = 0;
        while (1 << log2_size < size)
            log2_size++;
        struct simulation simulation = {.size = size, .profile_of = two_regions};
        struct simulated_rank root = {.simulation = &simulation};
        expect_totals(simulate_rank(&root, 0), size, (int64_t)size * (size + 1) / 2, true);
        CHECK_EQUAL(simulation.most_children, log2_size);
        CHECK_BETWEEN(root.steps, log2_size - 1, log2_size);
    }

    /* Rank 4 carries ranks 4 to 7. */
    struct simulation lossy = {.size = 9, .profile_of = two_regions, .unreachable = 4};
    expect_totals(simulate_rank(&(struct simulated_rank){.simulation = &lossy}, 0), 5,
                  1 + 2 + 3 + 4 + 9, false);

    for (int size = 1; size <= 64; size++) {
        memset(inbox, 0, sizeof inbox);
        for (int rank = 0; rank < size; rank++) {
            int value = rank ? 0 : 43;
            tmk_tree_broadcast(&(struct tmk_channel){rank, size, post, fetch, nullptr}, &value);
            CHECK_EQUAL(value, 43);
        }
    }
    return 0;
}
