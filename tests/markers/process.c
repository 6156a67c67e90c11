/* The process's life: starting, forking, signals and ending. */
#include "tests/markers/scenario.h"

#include <fenv.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void pair(const char *name)
{
    tallymark_begin(name);
    tallymark_add_work(1, 0);
    tallymark_end(name);
}

static void simple(void) { pair("simple"); }
static void unmarked(void) {}

[[gnu::constructor]] static void before_main(void)
{
    if (getenv("MARK_EDGES"))
        pair("constructor");
}

[[gnu::destructor]] static void after_main(void)
{
    if (getenv("MARK_EDGES"))
        pair("destructor");
}

static void in_exit_handler(void) { pair("atexit"); }
static void edges(void) { atexit(in_exit_handler); }

static void early_exit(void)
{
    BEGIN("doomed");
    work(100);
    exit(43);
}

static void forking(void)
{
    BEGIN("parent");
    work(100);
    pid_t child = fork();
    if (!child) {
        pair("child");
        touch_pages(5000);
        tallymark_end("parent");
        exit(7);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
    CHECK(access("profile.json", F_OK) != 0);
    work(100);
    END("parent");
}

static volatile sig_atomic_t handled, counted;

static void on_alarm(int)
{
    char name[] = {'s', (char)('A' + handled++ % 50), '\0'};
    if (tallymark_begin(name) == 0)
        counted += tallymark_end(name) == 0;
}

/* The handler meets new names while the program is inside markers and inside malloc. */
static void signals(void)
{
    long pairs = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART},
              nullptr);
    raise(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, nullptr);
    for (; handled < 1000; pairs++) {
        BEGIN("loop");
        void *volatile block = malloc(5000);
        free(block);
        END("loop");
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld %d\n", pairs, counted);
}

static void floating_point(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    pair("trapping");
    struct tallymark_totals totals;
    CHECK(tallymark_read("trapping", &totals) == 0 && tallymark_report("middle.json") == 0);
    CHECK(fetestexcept(FE_ALL_EXCEPT) == 0);
    CHECK(chdir("/") == 0);
}

static void *mark_thread(void *unused)
{
    pair("thread");
    return unused;
}

static void without_memory(void)
{
    pthread_t thread;
    struct tallymark_totals totals;
    pair("first");
    tallymark_begin_process("all");
    if (pthread_create(&thread, nullptr, mark_thread, nullptr) == 0)
        pthread_join(thread, nullptr);
    tallymark_end_process("all");
    tallymark_read("first", &totals);
    puts("finished");
}

/* The script looks for system calls between the two getppid. */
static void steady(void)
{
    for (int round = 0; round < 2; round++) {
        getppid();
        for (int i = 0; i < 100000; i++) {
            BEGIN("outer");
            pair("a name that is longer than most");
            END("outer");
            pair("a name that is longer than most");
        }
    }
    getppid();
}

RUN_SCENARIOS(SCENARIO(simple), SCENARIO(unmarked), SCENARIO(edges), SCENARIO(early_exit),
              SCENARIO(forking), SCENARIO(signals), SCENARIO(floating_point),
              SCENARIO(without_memory), SCENARIO(steady))
