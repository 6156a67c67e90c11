/* The real reduction for 100,000 simulated ranks: its critical path, and a rank's memory. */
#include "tests/mpi/simulated_ranks.h"

#include <sys/resource.h>
#include <unistd.h>

enum { RANKS = 100000, REGIONS = 1000, FEWER_REGIONS = 30 };

/* To stay within a minute, only the ranks on the deepest branches start with every region. They
 * pass them up the tree, so each message on the critical path is as large as if all did. */
static struct tmk_profile *profile_of(int rank, int size)
{
    bool full = __builtin_popcount((unsigned)rank) <= 3 || __builtin_popcount((unsigned)rank) >= 14;
    return simulated_profile(rank, size, full ? REGIONS : FEWER_REGIONS);
}

int main(void)
{
    /* A slow network: gigabit Ethernet. */
    struct simulation simulation = {
        .size = RANKS, .profile_of = profile_of, .latency = 50e-6, .seconds_per_byte = 8e-9};
    struct simulated_rank root = {.simulation = &simulation};
    struct tmk_profile *job = simulate_rank(&root, 0);

    char path[] = "/tmp/tallymark-bench-XXXXXX", error[TMK_ERROR_SIZE];
    FILE *nowhere = fopen("/dev/null", "w");
    double before = cpu_seconds();
    CHECK(nowhere && !close(mkstemp(path)) && tmk_profile_save(job, path, true, error) &&
          tmk_profile_print(job, nowhere));
    double publishing = cpu_seconds() - before;
    unlink(path);
    fclose(nowhere);
    tmk_profile_free(job);

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("Reduction of %d simulated ranks, %d regions, %d steps, messages up to %zu kB\n", RANKS,
           REGIONS, root.steps, simulation.largest_message / 1000);
    printf("  critical path with the profile and table %8.3f s    target 1\n",
           root.clock + publishing);
    printf("  memory of a whole branch of ranks        %8.1f MB   target 100 for one\n",
           (double)usage.ru_maxrss / 1000);
    return 0;
}
