/* serial_job NAME HOW: a program without MPI, whose open region NAME ends as HOW says. */
#include "markers/checkpoint/checkpoint.h"
#include "markers/tallymark.h"
#include "markers/tallymark_counters.h"
#include "tests/check.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void await_go(void)
{
    while (access("go", F_OK))
        usleep(10000);
}

static void *work_on(void *unused)
{
    tallymark_begin("after main");
    await_go();
    tallymark_end("after main");
    return unused;
}

static void on_term(int number) { _exit(100 + number); }

/* A signal that the program blocks must wait for it, and not go to another thread. */
static void take_blocked_signal(void)
{
    sigset_t set;
    int number;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, nullptr);
    kill(getpid(), SIGUSR1);
    await_go();
    CHECK(!sigwait(&set, &number));
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    const char *how = argv[2];
    if (!strcmp(how, "rank") || !strcmp(how, "finalize")) {
        /* What MPI_Init would do, for a job too large to start here. */
        const char *rank = getenv("PMIX_RANK");
        CHECK(rank);
        tmk_host_arrive();
        tmk_host_join_job(atoi(rank), 5000, nullptr);
        tmk_host_enrol(atoi(rank), 5000);
    }
    if (!strcmp(how, "finalize")) {
        int before = tallymark_counter_open("task-clock", TALLYMARK_THREAD, 0);
        tallymark_counter_free(before);
        tmk_host_finish(false);
        CHECK(before < 0 || tallymark_counter_open("task-clock", TALLYMARK_THREAD, 0) > 0);
        return 0;
    }
    if (!strcmp(how, "handler"))
        signal(SIGTERM, on_term);
    tallymark_begin("done");
    tallymark_add_work(5, 0);
    tallymark_end("done");
    tallymark_begin(argv[1]);

    pthread_t worker;
    if (!strcmp(how, "pthread_exit") && !pthread_create(&worker, nullptr, work_on, nullptr)) {
        tallymark_end(argv[1]);
        pthread_exit(nullptr);
    }
    if (!strcmp(how, "sigwait"))
        take_blocked_signal();
    if (!strcmp(how, "chdir"))
        CHECK(!chdir("elsewhere"));
    if (!strcmp(how, "brief"))
        usleep(200000);
    else
        await_go();
    if (!strcmp(how, "crash")) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (!strcmp(how, "fork")) {
        if (!fork())
            exit(0);
        wait(nullptr);
        raise(SIGKILL);
    }
    tallymark_end(argv[1]);
    return 0;
}
