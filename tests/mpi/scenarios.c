/* scenarios NAME [ARGUMENT]: the small MPI jobs that the tests run. */
#include "tallymark_mpi.h"
#include "tests/check.h"
#include "tests/sleep.h"

#include <errno.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank, size;
static char *program;

static void region(const char *name, double flops)
{
    tallymark_begin(name);
    tallymark_add_work(flops, 0);
    tallymark_end(name);
}

static void common(const char *)
{
    tallymark_begin("common");
    tallymark_add_work(1000, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    tallymark_end("common");
}

/* Rank 0 has no region, and the others have theirs in different orders. */
static void differ(const char *)
{
    if (rank == 0)
        return;
    region(rank % 2 ? "first" : "second", 10);
    region(rank % 2 ? "second" : "first", 10);
    if (rank == size - 1)
        region("last alone", 7);
}

/* A region of `turns` barriers, with work before one of them. Prints how long the work and the
 * whole really took, since a busy machine oversleeps. */
static void work_in_turn(const char *name, double seconds, int own_turn, int turns)
{
    tallymark_begin(name);
    double began = MPI_Wtime(), useful = 0;
    for (int turn = 0; turn < turns; turn++) {
        double start = MPI_Wtime();
        if (turn == own_turn)
            sleep_ms(1000 * seconds);
        useful += MPI_Wtime() - start;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    double elapsed = MPI_Wtime() - began;
    tallymark_end(name);
    printf("{\"region\": \"%s\", \"rank\": %d, \"useful\": %f, \"elapsed\": %f}\n", name, rank,
           useful, elapsed);
}

/* In "uneven" rank r works for r + 1 units. In "in turn" each works for one, while the rest wait.
 */
static void imbalance(const char *unit)
{
    MPI_Barrier(MPI_COMM_WORLD);
    work_in_turn("uneven", atof(unit) * (rank + 1), 0, 1);
    work_in_turn("in turn", atof(unit), rank, size);
}

static void late(const char *seconds)
{
    common(nullptr);
    if (rank == size - 1)
        sleep_ms(1000 * atof(seconds));
}

/* The last rank stays away until some file matches the pattern. */
static void late_until(const char *pattern)
{
    glob_t found;
    common(nullptr);
    for (bool may_go = rank < size - 1; !may_go; globfree(&found)) {
        sleep_ms(10);
        may_go = !glob(pattern, 0, nullptr, &found);
    }
}

/* Any message of tallymark's would be taken by the wildcard receive, or spoil the sum. */
static void wildcard(const char *)
{
    int sum, stray;
    MPI_Request request;
    tallymark_begin("common");
    MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    tallymark_end("common");
    CHECK_EQUAL(2 * sum, size * (size - 1));
    if (rank == 0 || rank == size - 1) {
        sleep_ms(300);
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &stray, MPI_STATUS_IGNORE);
        CHECK(!stray);
    }
    if (rank == 0)
        printf("sum %d\n", sum);
}

static void mid_run(const char *)
{
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    tallymark_begin("open");
    region("done", rank + 1);
    errno = EDOM;
    CHECK_EQUAL(tallymark_mpi_report(half, rank % 2 ? "odd.json" : nullptr), 0);
    CHECK_EQUAL(errno, EDOM);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(tallymark_mpi_report(MPI_COMM_WORLD, "no/such/folder"), TALLYMARK_ERROR_WRITE);
    CHECK_EQUAL(tallymark_mpi_report(MPI_COMM_NULL, nullptr), TALLYMARK_ERROR_ARGUMENT);
    MPI_Comm across;
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, !(rank % 2), 0, &across);
    CHECK_EQUAL(tallymark_mpi_report(across, nullptr), TALLYMARK_ERROR_ARGUMENT);
    region("done", rank + 1);
    tallymark_end("open");
}

enum { THREADS = 4, EXCHANGES = 200 };

static void *exchange(void *argument)
{
    int tag = (int)(intptr_t)argument;
    double out[5] = {}, in[5];
    tallymark_begin("exchange");
    for (int i = 0; i < EXCHANGES; i++) {
        MPI_Request request;
        MPI_Send_init(out, tag + 1, MPI_DOUBLE, rank, tag, MPI_COMM_WORLD, &request);
        MPI_Start(&request);
        MPI_Recv(in, 5, MPI_DOUBLE, rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
    }
    tallymark_end("exchange");
    return nullptr;
}

static void threads(const char *)
{
    pthread_t team[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        CHECK(!pthread_create(&team[i], nullptr, exchange, (void *)i));
    for (int i = 0; i < THREADS; i++)
        pthread_join(team[i], nullptr);
}

static void forks(const char *unused)
{
    common(unused);
    int status;
    pid_t child = fork();
    if (!child)
        exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void spawn(const char *)
{
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    region(other == MPI_COMM_NULL ? "parent" : "child", 1);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(program, (char *[]){"spawn", nullptr}, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                       &other, MPI_ERRCODES_IGNORE);
    MPI_Barrier(other);
    MPI_Comm_disconnect(&other);
}

/* The last rank ends the job within a region, while the others make no call of any kind. */
static void leave(const char *how)
{
    common(nullptr);
    tallymark_begin("open");
    MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(how, "together"))
        exit(43);
    if (rank == size - 1 && !strcmp(how, "exit"))
        exit(43);
    if (rank == size - 1 && !strcmp(how, "abort"))
        MPI_Abort(MPI_COMM_WORLD, 43);
    while (rank == size - 1 && !strcmp(how, "crash")) {
        if (!access("crash-now", F_OK))
            raise(SIGSEGV);
        sleep_ms(10);
    }
    sleep_ms(100000);
}

/* Runs until it is killed, with ever more regions. Each "step" declares exactly 10 FLOPs. */
static void endless(const char *pid_file)
{
    FILE *file = fopen(pid_file, "a");
    CHECK(file && fprintf(file, "%d\n", getpid()) > 0 && !fclose(file));
    tallymark_begin("open");
    for (int step = 0; step < 100000; step++) {
        char name[16];
        snprintf(name, sizeof name, "r%d", step % 300);
        region("step", 10);
        region(name, 1);
        sleep_ms(1);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(const char *argument);
    } scenarios[] = {{"common", common},   {"differ", differ},     {"imbalance", imbalance},
                     {"late", late},       {"wildcard", wildcard}, {"mid_run", mid_run},
                     {"threads", threads}, {"forks", forks},       {"spawn", spawn},
                     {"leave", leave},     {"endless", endless},   {"late_until", late_until}};
    CHECK(argc > 1);
    program = argv[0];
    int provided, wanted = strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
    MPI_Init_thread(&argc, &argv, wanted, &provided);
    CHECK(provided >= wanted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (!strcmp(argv[1], scenarios[i].name)) {
            scenarios[i].run(argv[2]);
            return MPI_Finalize();
        }
    }
    FAIL("no scenario %s", argv[1]);
}
