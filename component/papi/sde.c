/* libtallymark-sde: FLOPs and memory traffic for a stock PAPI, as sde:::tallymark::NAME.
 *
 * A callback cannot fail, and a constant would read as 0. So only what opens on this machine is
 * registered; PAPI reads -1 for the rest, and here too a negative value means no value. */
#include "component/papi/catalog.h"
#include "component/papi/event_set.h"

#include <errno.h>
#include <pthread.h>
#include <sde_lib.h>
#include <stdio.h>

enum { NO_VALUE = -1 };

struct counting {
    struct tallymark_set *set;
    bool has_failed;
};

/* libsde keeps one baseline for all threads, so what counts by thread cannot have any. */
static struct exported {
    const char *name;
    bool by_thread;
    struct counting for_process;
} exports[] = {{.name = "FLOPS", .by_thread = true},
               {.name = "FLOPS_DP", .by_thread = true},
               {.name = "FLOPS_SP", .by_thread = true},
               {.name = "MEM_BYTES"},
               {.name = "MEM_READ_BYTES"},
               {.name = "MEM_WRITE_BYTES"}};

enum { EXPORT_COUNT = sizeof exports / sizeof *exports };

static thread_local struct counting for_thread[EXPORT_COUNT];
static pthread_key_t thread_end;
static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;

static void close_thread_sets(void *)
{
    for (size_t i = 0; i < EXPORT_COUNT; i++) {
        if (for_thread[i].set)
            tmk_set_close(for_thread[i].set);
        for_thread[i].set = nullptr;
    }
}

static struct tallymark_set *open_set(const char *name)
{
    struct tallymark_set *set = nullptr;
    int code = tmk_papi_find_event(name);
    if (code >= 0)
        tmk_set_open(&code, 1, &(struct tallymark_options){.user = 1}, &set);
    return set;
}

static long long read_lazily(struct counting *counting, const char *name)
{
    int saved_errno = errno;
    long long *value = nullptr;
    if (!counting->set && !counting->has_failed) {
        counting->set = open_set(name);
        counting->has_failed = !counting->set || tmk_set_start(counting->set) < 0;
        pthread_setspecific(thread_end, for_thread);
    }
    counting->has_failed = counting->has_failed || tmk_set_read(counting->set, &value) < 0;
    errno = saved_errno;
    return counting->has_failed ? NO_VALUE : *value;
}

static long long read_export(void *context)
{
    struct exported *export = context;
    if (export->by_thread)
        return read_lazily(&for_thread[export - exports], export->name);
    pthread_mutex_lock(&process_lock);
    long long value = read_lazily(&export->for_process, export->name);
    pthread_mutex_unlock(&process_lock);
    return value;
}

static papi_handle_t register_exports(const papi_sde_fptr_struct_t *sde)
{
    papi_handle_t library = sde->init("tallymark");
    for (struct exported *export = exports; library && export != exports + EXPORT_COUNT; export++) {
        struct tallymark_set *trial = open_set(export->name);
        struct tallymark_event event;
        if (!trial)
            continue;
        tmk_set_close(trial);
        tmk_papi_describe_event(tmk_papi_find_event(export->name), &event);
        char description[1024];
        snprintf(description, sizeof description, "%s%s", event.description,
                 export->by_thread ? " Counts on from the thread's first read; subtract readings."
                                   : "");
        sde->register_counter_cb(library, export->name,
                                 export->by_thread ? PAPI_SDE_INSTANT : PAPI_SDE_DELTA,
                                 PAPI_SDE_long_long, read_export, export);
        sde->describe_counter(library, export->name, description);
    }
    return library;
}

/* For `papi_native_avail -sde`. */
papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *sde)
{
    return register_exports(sde);
}

[[gnu::constructor]] static void start(void)
{
    int saved_errno = errno;
    papi_sde_fptr_struct_t sde;
    POPULATE_SDE_FPTR_STRUCT(sde);
    if (pthread_key_create(&thread_end, close_thread_sets) == 0)
        register_exports(&sde);
    errno = saved_errno;
}
