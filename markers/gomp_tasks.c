/* A worker may run tasks at its team's closing barrier, after the wrapped function has returned.
 * libgomp owns a task's data, so the only thing to wrap is its function: each of the program's task
 * functions gets one of ours, from a fixed stock. */
#include "markers/gomp.h"
#include "markers/team.h"

enum { STOCK = 512 };

static tmk_outlined_fn *_Atomic tasks[STOCK];

[[gnu::noinline]] static void run(void *data, size_t index)
{
    bool joined = tmk_rejoin_team();
    tasks[index](data);
    if (joined)
        tmk_leave_team();
}

/* Numbered in octal. */
// clang-format off
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
                         EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define ALL(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) SIXTY_FOUR(X, 03) \
               SIXTY_FOUR(X, 04) SIXTY_FOUR(X, 05) SIXTY_FOUR(X, 06) SIXTY_FOUR(X, 07)
// clang-format on

#define DEFINE(n)                                                                                  \
    static void run_##n(void *data) { run(data, n); }
#define NAME(n) run_##n,

ALL(DEFINE)
static tmk_outlined_fn *const runners[STOCK] = {ALL(NAME)};

tmk_outlined_fn *tmk_gomp_task_in_team(tmk_outlined_fn *task)
{
    static atomic_bool told;
    size_t first = tmk_fold((uintptr_t)task, 0);
    for (size_t probe = 0; probe < STOCK; probe++) {
        size_t index = (first + probe) % STOCK;
        tmk_outlined_fn *holder = tasks[index];
        if ((!holder && atomic_compare_exchange_strong(&tasks[index], &holder, task)) ||
            holder == task)
            return runners[index];
    }
    if (!atomic_exchange(&told, true))
        tmk_host_note("the program has more than %d OpenMP task constructs; the rest count outside "
                      "any region when they run at the end of a parallel construct",
                      STOCK);
    return task;
}
