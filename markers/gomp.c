/* The entry points through which gcc's code starts a team or a task. */
#include "markers/gomp.h"
#include "markers/interpose.h"
#include "markers/team.h"

#include <dlfcn.h>

static void run_member(void *data)
{
    const struct tmk_launch *launch = data;
    __builtin_prefetch(launch->data);
    bool joined = tmk_self != launch->starter && tmk_join_team(launch->path);
    launch->body(launch->data);
    if (joined)
        tmk_leave_team();
}

/* Fetching a launch that was just written costs each worker a cache miss. So outermost teams' are
 * kept, and written only when they change. Call end_launch when the team has ended. */
static struct tmk_launch *begin_launch(struct tmk_launch *fresh)
{
    struct tmk_thread *self = tmk_self;
    fresh->path = tmk_path_for_team();
    fresh->starter = self;
    if (!self || self->teams_started++)
        return fresh;
    uint64_t hash =
        tmk_fold((uintptr_t)fresh->body + (uintptr_t)fresh->data, (uintptr_t)fresh->path);
    struct tmk_launch *kept = &self->launches[hash % TMK_KEPT_LAUNCHES];
    if (kept->body != fresh->body || kept->data != fresh->data || kept->path != fresh->path ||
        kept->reductions != fresh->reductions)
        *kept = *fresh;
    return kept;
}

static void end_launch(const struct tmk_launch *launch)
{
    if (launch->starter)
        launch->starter->teams_started--;
}

#define LOOP long start, long end, long step
#define WITHOUT_PARENTHESES(...) __VA_ARGS__

/* Name, then the parameters after the body and its data, then the same as arguments. */
#define CHUNKED_LOOP(X, schedule)                                                                  \
    X(GOMP_parallel_loop_##schedule, (unsigned threads, LOOP, long chunk, unsigned flags),         \
      (threads, start, end, step, chunk, flags))
#define RUNTIME_LOOP(X, schedule)                                                                  \
    X(GOMP_parallel_loop_##schedule, (unsigned threads, LOOP, unsigned flags),                     \
      (threads, start, end, step, flags))
#define TEAM_STARTERS(X)                                                                           \
    X(GOMP_parallel, (unsigned threads, unsigned flags), (threads, flags))                         \
    X(GOMP_parallel_sections, (unsigned threads, unsigned count, unsigned flags),                  \
      (threads, count, flags))                                                                     \
    CHUNKED_LOOP(X, static)                                                                        \
    CHUNKED_LOOP(X, dynamic)                                                                       \
    CHUNKED_LOOP(X, guided)                                                                        \
    CHUNKED_LOOP(X, nonmonotonic_dynamic)                                                          \
    CHUNKED_LOOP(X, nonmonotonic_guided)                                                           \
    RUNTIME_LOOP(X, runtime)                                                                       \
    RUNTIME_LOOP(X, nonmonotonic_runtime)                                                          \
    RUNTIME_LOOP(X, maybe_nonmonotonic_runtime)

#define TASK_DATA void (*copy)(void *, void *), long size, long alignment
#define TASK_LOOP(X, name, type)                                                                   \
    X(name,                                                                                        \
      (TASK_DATA, unsigned flags, unsigned long tasks, int priority, type start, type end,         \
       type step),                                                                                 \
      (copy, size, alignment, flags, tasks, priority, start, end, step))
#define TASK_STARTERS(X)                                                                           \
    X(GOMP_task,                                                                                   \
      (TASK_DATA, bool deferred, unsigned flags, void **depend, int priority, void *detach),       \
      (copy, size, alignment, deferred, flags, depend, priority, detach))                          \
    TASK_LOOP(X, GOMP_taskloop, long)                                                              \
    TASK_LOOP(X, GOMP_taskloop_ull, unsigned long long)

/* Defines wrap_NAME, exports it as NAME, and defines real_NAME to find what it wraps. The export
 * is weak, so that a static libgomp wins without a clash. */
#define WRAPPER(result, name, parameters)                                                          \
    typedef result name##_fn(tmk_outlined_fn *body, void *data, WITHOUT_PARENTHESES parameters);   \
    static name##_fn wrap_##name;                                                                  \
    [[gnu::weak, gnu::alias("wrap_" #name)]] TMK_EXPORT name##_fn name;                            \
    static name##_fn *real_##name(tmk_outlined_fn *body)                                           \
    {                                                                                              \
        static void *_Atomic cache;                                                                \
        void *known = cache;                                                                       \
        return (name##_fn *)(known ? known : tmk_gomp_function(#name, &cache, body));              \
    }                                                                                              \
    static result wrap_##name(tmk_outlined_fn *body, void *data, WITHOUT_PARENTHESES parameters)

#define WRAP_TEAM_STARTER(name, parameters, arguments)                                             \
    WRAPPER(void, name, parameters)                                                                \
    {                                                                                              \
        struct tmk_launch launch = {.body = body, .data = data};                                   \
        real_##name(body)(run_member, begin_launch(&launch), WITHOUT_PARENTHESES arguments);       \
        end_launch(&launch);                                                                       \
    }

#define WRAP_TASK_STARTER(name, parameters, arguments)                                             \
    WRAPPER(void, name, parameters)                                                                \
    {                                                                                              \
        real_##name(body)(tmk_self ? tmk_gomp_task_in_team(body) : body, data,                     \
                          WITHOUT_PARENTHESES arguments);                                          \
    }

TEAM_STARTERS(WRAP_TEAM_STARTER)
TASK_STARTERS(WRAP_TASK_STARTER)

WRAPPER(unsigned, GOMP_parallel_reductions, (unsigned threads, unsigned flags))
{
    struct tmk_launch launch = {.reductions = *(void **)data, .body = body, .data = data};
    unsigned size =
        real_GOMP_parallel_reductions(body)(run_member, begin_launch(&launch), threads, flags);
    end_launch(&launch);
    return size;
}

#define ALL_WRAPPED(X) TEAM_STARTERS(X) TASK_STARTERS(X) X(GOMP_parallel_reductions, )
#define REDIRECTION(name, ...) {#name, (void (*)(void))wrap_##name},
#define LOOK_UP(name, ...) real_##name(nullptr);

void tmk_redirect_openmp(void)
{
    static const struct tmk_redirection all[] = {ALL_WRAPPED(REDIRECTION)};
    if (tmk_is_bypassed("GOMP_parallel", "GOMP_barrier")) {
        ALL_WRAPPED(LOOK_UP)
        tmk_take_over(all, sizeof all / sizeof *all);
    } else if (!dlsym(RTLD_DEFAULT, "GOMP_barrier")) {
        /* Plugins that came before us may each have a runtime of their own. */
        tmk_redirect(all, sizeof all / sizeof *all);
        dlerror();
    }
}
