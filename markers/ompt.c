/* Follows teams in LLVM's and Intel's OpenMP runtimes through OMPT. gcc has no omp-tools.h, so the
 * few parts needed are declared here, with the values that OpenMP 5.1 fixes. */
#include "markers/interpose.h"
#include "markers/process.h"
#include "markers/team.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { ON_PARALLEL_BEGIN = 3, ON_TASK_SCHEDULE = 6, ON_IMPLICIT_TASK = 7, ON_SYNC_REGION = 23 };
enum { SCOPE_BEGIN = 1, INITIAL_TASK = 1, ANY_IMPLICIT_BARRIER = 2, CLOSING_BARRIER = 9 };

typedef void callback_fn(void);
typedef callback_fn *lookup_fn(const char *name);

union data {
    uint64_t value;
    const void *pointer;
};

struct tmk_ompt_tool {
    int (*initialize)(lookup_fn *lookup, int device, union data *tool);
    void (*finalize)(union data *tool);
    union data data;
};

/* What a worker's implicit task is doing. Other tasks keep the runtime's 0. */
enum { WORKING = 1, AT_CLOSING_BARRIER };

static void on_parallel_begin(union data *, const void *, union data *team, unsigned, int,
                              const void *)
{
    team->pointer = tmk_path_for_team();
}

static void on_implicit_task(int scope, union data *team, union data *task, unsigned,
                             unsigned index, int flags)
{
    if (!index || flags & INITIAL_TASK)
        return;
    if (scope != SCOPE_BEGIN)
        tmk_leave_team();
    else if (team && team->pointer && tmk_join_team(team->pointer))
        task->value = WORKING;
}

/* A worker hears that its implicit task has ended only when the next team starts, so it leaves at
 * the closing barrier. Older runtimes tell that one from a loop's by its lack of an address. */
static void on_sync_region(int kind, int scope, union data *team, union data *task,
                           const void *code)
{
    if (!task || (kind != CLOSING_BARRIER && (kind != ANY_IMPLICIT_BARRIER || code)))
        return;
    if (scope == SCOPE_BEGIN && task->value == WORKING) {
        task->value = AT_CLOSING_BARRIER;
        tmk_leave_team();
    } else if (scope != SCOPE_BEGIN && team && task->value == AT_CLOSING_BARRIER) {
        task->value = WORKING; /* the team goes on, so it was a loop's barrier after all */
        tmk_rejoin_team();
    }
}

static void on_task_schedule(union data *prior, int, union data *next)
{
    if (next && next->value == AT_CLOSING_BARRIER)
        tmk_leave_team();
    else if (prior && prior->value == AT_CLOSING_BARRIER)
        tmk_rejoin_team();
}

static int initialize(lookup_fn *lookup, int, union data *)
{
    int (*set)(int, callback_fn *) = (int (*)(int, callback_fn *))lookup("ompt_set_callback");
    if (!set)
        return 0;
    set(ON_PARALLEL_BEGIN, (callback_fn *)on_parallel_begin);
    set(ON_IMPLICIT_TASK, (callback_fn *)on_implicit_task);
    set(ON_SYNC_REGION, (callback_fn *)on_sync_region);
    set(ON_TASK_SCHEDULE, (callback_fn *)on_task_schedule);
    return 1;
}

static void finalize(union data *) {}

/* A runtime takes one tool, and one that the user brought comes first. */
[[gnu::weak]] struct tmk_ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tmk_ompt_tool ours = {initialize, finalize, {0}};
    typeof(ompt_start_tool) *next = dlsym(RTLD_NEXT, "ompt_start_tool");
    struct tmk_ompt_tool *theirs = next ? next(version, runtime) : nullptr;
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    dlerror();
    if (!theirs && (!libraries || !*libraries))
        return tmk_is_off() ? nullptr : &ours;
    tmk_host_note("another OpenMP tool is loaded, so a marker in serial code counts only its own "
                  "thread, not the team");
    return theirs;
}
