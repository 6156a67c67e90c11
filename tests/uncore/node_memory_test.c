/* Jobs are told apart by their environment, and each finds its own memory and leaves none. */
#include "component/node_memory.h"

#include "component/descriptors.h"
#include "component/job.h"
#include "tests/descriptors.h"
#include "tests/uncore/ranks.h"

#include <errno.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum { DESCRIPTORS = 300, RANKS = 12 }; /* more descriptors than one message holds */

static struct {
    struct tmk_job job;
    _Atomic int makers, joined, may_leave;
} *board;

static const char *environment;

static void report_job(int)
{
    static char copy[512];
    snprintf(copy, sizeof copy, "%s", environment);
    for (char *rest = copy, *setting; (setting = strsep(&rest, " ")) && *setting;)
        putenv(setting);
    board->job = *tmk_job();
}

static struct tmk_job job_in(const char *settings)
{
    environment = settings;
    finish_rank(start_rank(0, 0, report_job));
    return board->job;
}

#define STEP "SLURM_JOB_ID=77 SLURM_STEP_ID=2 SLURM_STEP_NUM_TASKS=4 SLURM_GTIDS=0,1,2 "
#define MPIRUN "OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_LOCAL_SIZE=2 OMPI_COMM_WORLD_RANK="

static void test_identity(void)
{
    struct tmk_job lone = job_in(""), step = job_in(STEP "SLURM_PROCID=3");
    CHECK(lone.alone && !lone.name[0] && lone.key != job_in("").key);
    CHECK(job_in("SLURM_JOB_ID=77 SLURM_PROCID=0").alone); /* a batch script, without srun */
    CHECK(job_in("SLURM_JOB_ID=77 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1").alone);
    CHECK(!step.alone && step.rank == 3 && step.size == 4 && step.local_size == 3);
    CHECK(!strcmp(step.name, "77.2") && step.key == job_in(STEP "SLURM_PROCID=0").key);
    CHECK(step.key != job_in(STEP "SLURM_STEP_ID=3").key);

    struct tmk_job inner = job_in(STEP "SLURM_PROCID=3 PMIX_NAMESPACE=a " MPIRUN "1");
    struct tmk_job on_head_node = job_in("SLURM_JOB_ID=77 PMIX_NAMESPACE=a " MPIRUN "0");
    CHECK(inner.rank == 1 && inner.size == 2 && inner.key != step.key);
    CHECK(inner.id == on_head_node.id && !strcmp(inner.name, on_head_node.name));
    CHECK(inner.key != job_in(STEP "PMIX_NAMESPACE=b " MPIRUN "1").key);
    CHECK(!strcmp(job_in("PBS_JOBID=../1[2].host").name, ".._1_2_.host"));

    int pair[2];
    char hydra[128];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    snprintf(hydra, sizeof hydra, "MPI_LOCALNRANKS=2 PMI_SIZE=2 PMI_RANK=1 PMI_FD=%d", pair[0]);
    struct tmk_job proxied = job_in(hydra);
    CHECK(!proxied.alone && proxied.rank == 1 && proxied.key == job_in(hydra).key);
    close(pair[0]);
    close(pair[1]);
    CHECK(job_in(hydra).alone);
}

static void furnish(void *, struct tmk_node_memory *memory)
{
    char reason[TMK_REASON_SIZE];
    board->makers++;
    memory->descriptors = calloc(DESCRIPTORS, sizeof(int));
    CHECK(memory->descriptors);
    for (; memory->descriptor_count < DESCRIPTORS; memory->descriptor_count++) {
        int fd = memory->descriptors[memory->descriptor_count] = eventfd(0, EFD_CLOEXEC);
        CHECK(fd >= 0 && tmk_descriptor_keep(fd, reason));
    }
}

static void join_at_once(int rank)
{
    int before = open_descriptors();
    errno = EDOM;
    struct tmk_node_memory *memory = tmk_node_memory_join("test", 4096, furnish, nullptr);
    CHECK(memory && !memory->isolation && errno == EDOM);
    CHECK_EQUAL(memory->descriptor_count, DESCRIPTORS);
    CHECK(eventfd_write(memory->descriptors[DESCRIPTORS - 1], 1) == 0);
    ++*(_Atomic int *)memory->bytes;
    await(memory->bytes, RANKS);
    eventfd_t writers;
    if (rank == 0)
        CHECK(!eventfd_read(memory->descriptors[DESCRIPTORS - 1], &writers) && writers == RANKS);
    tmk_node_memory_leave(memory);
    CHECK_EQUAL(open_descriptors(), before);
}

/* Rank N expects N earlier visitors, and stays until it is killed. */
static void visit(int rank)
{
    struct tmk_node_memory *memory = tmk_node_memory_join("test", 4096, nullptr, nullptr);
    CHECK(memory && !memory->isolation && memory->made_here == (rank == 0));
    CHECK_EQUAL((*(_Atomic int *)memory->bytes)++, rank);
    CHECK(tmk_node_memory_take_seat(memory, rank));
    if (rank)
        CHECK(tmk_node_memory_seat_taken(memory, rank - 1) &&
              !tmk_node_memory_take_seat(memory, rank - 1));
    if (rank > 1)
        CHECK(!tmk_node_memory_seat_taken(memory, rank - 2));
    board->joined++;
    pause();
}

static pid_t admit(int step, int rank)
{
    int joined = board->joined;
    pid_t pid = start_rank(step, rank, visit);
    while (board->joined == joined) {
        CHECK(waitpid(pid, nullptr, WNOHANG) == 0);
        sleep_ms(0.2);
    }
    return pid;
}

static void test_lifetime(void)
{
    pid_t maker = admit(1, 0), second = admit(1, 1), other_job = admit(2, 0);
    kill_rank(maker);
    pid_t third = admit(1, 2);
    kill_rank(second);
    kill_rank(third);
    kill_rank(other_job);
    kill_rank(admit(1, 0)); /* a fresh start: nothing was left */
}

static void join_without_room(int)
{
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) == 0);
    _exit(tmk_node_memory_join("test", 4096, nullptr, nullptr) != nullptr);
}

static void lose_descriptors(int)
{
    struct tmk_node_memory *memory = tmk_node_memory_join("test", 4096, nullptr, nullptr);
    CHECK(memory && tmk_node_memory_intact(memory));
    for (int fd = 3; fd < 20; fd++)
        dup2(STDERR_FILENO, fd);
    CHECK(!tmk_node_memory_intact(memory));
    int before = open_descriptors();
    tmk_node_memory_leave(memory);
    _exit(open_descriptors() != before);
}

static void end_main_thread(int)
{
    static struct tmk_node_memory *volatile memory;
    memory = tmk_node_memory_join("test", 4096, nullptr, nullptr);
    CHECK(memory);
#ifndef __SANITIZE_ADDRESS__ /* its leak check cannot stop a main thread that has ended */
    pthread_exit(nullptr);
#endif
}

int main(void)
{
    board = common_memory(sizeof *board);
    test_identity();
    run_ranks(RANKS, join_at_once);
    CHECK_EQUAL(board->makers, 1);
    test_lifetime();
    run_ranks(1, join_without_room);
    run_ranks(1, lose_descriptors);
    run_ranks(1, end_main_thread);
    return 0;
}
