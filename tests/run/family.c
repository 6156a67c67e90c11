/* A program with no markers. `family work` touches 2000 pages each in itself, in two threads and in
 * a forked child. `family signals` exits at SIGRTMIN + 1, with the number of SIGRTMINs it got. */
#include "tests/check.h"
#include "tests/pages.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void *work(void *unused)
{
    touch_pages(2000);
    return unused;
}

static int work_everywhere(void)
{
    pthread_t threads[2];
    if (fork() == 0) {
        work(nullptr);
        _exit(0);
    }
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], nullptr, work, nullptr) == 0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], nullptr);
    work(nullptr);
    return wait(nullptr) < 0;
}

/* Real-time signals are queued, so a double delivery shows. */
static int count_signals(void)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGRTMIN);
    sigaddset(&wanted, SIGRTMIN + 1);
    sigprocmask(SIG_BLOCK, &wanted, nullptr);
    printf("%d\n", (int)getpid());
    fflush(stdout);
    int count = 0;
    for (int number; (number = sigwaitinfo(&wanted, nullptr)) != SIGRTMIN + 1;)
        count += number == SIGRTMIN;
    return count;
}

int main(int argc, char **argv)
{
    return argc > 1 && strcmp(argv[1], "signals") == 0 ? count_signals() : work_everywhere();
}
