/* The functions that stand in for MPI's. Each is defined under both its names, because Open MPI's
 * Fortran bindings and some of MPICH's call PMPI_NAME. Each passes the call to the next definition
 * of the same name, so another profiler still sees it. A call made within a call is not counted. */
#include "markers/checkpoint/checkpoint.h"
#include "markers/host.h"
#include "mpi/calls.h"
#include "mpi/polls.h"
#include "mpi/session.h"
#include "mpi/volume.h"

#include <stdatomic.h>

#define PARAMETER(name) tmk_word name
#define ARGUMENT(name) name
#define LAST(n) ((tmk_word[]){LIST(n, ARGUMENT)}[(n) - 1])

static inline void *next_definition(void *_Atomic *known, const char *name)
{
    void *next = atomic_load_explicit(known, memory_order_relaxed);
    if (__builtin_expect(!next, 0))
        atomic_store_explicit(known, next = tmk_mpi_require(name), memory_order_relaxed);
    return next;
}

/* Defines `symbol`, in whose body `next` is the function that it hides. */
#define STAND_IN(type, symbol, n, ...)                                                             \
    TMK_EXPORT type symbol(LIST(n, PARAMETER));                                                    \
    type symbol(LIST(n, PARAMETER))                                                                \
    {                                                                                              \
        static void *_Atomic known;                                                                \
        typeof(symbol) *next = (typeof(symbol) *)next_definition(&known, #symbol);                 \
        __VA_ARGS__                                                                                \
    }

#define BOTH_NAMES(name, n, ...)                                                                   \
    STAND_IN(int, MPI_##name, n, __VA_ARGS__) STAND_IN(int, PMPI_##name, n, __VA_ARGS__)

static inline uint64_t sent_at_every_start(tmk_word request_address, uint64_t bytes)
{
    tmk_mpi_remember(tmk_mpi_handle_at((const void *)request_address, 0), bytes);
    return 0;
}

#define EACH(name, n, is_wide, persistent, bytes)                                                  \
    BOTH_NAMES(name, n, {                                                                          \
        [[maybe_unused]] const bool wide = is_wide;                                                \
        tmk_settle_polls();                                                                        \
        if (!tmk_mpi_running || !tmk_host_enter_mpi())                                             \
            return next(LIST(n, ARGUMENT));                                                        \
        int result = next(LIST(n, ARGUMENT));                                                      \
        uint64_t sent = 0;                                                                         \
        if (result == 0)                                                                           \
            sent = persistent ? sent_at_every_start(LAST(n), bytes) : (bytes);                     \
        tmk_host_leave_mpi(sent);                                                                  \
        return result;                                                                             \
    })

/* An untimed poll is a bare jump. Another profiler would lead it through both names. */
#define POLL_STAND_IN(symbol, other, n)                                                            \
    static int (*_Atomic bare_##symbol)(LIST(n, PARAMETER));                                       \
    [[gnu::noinline]] static int time_##symbol(LIST(n, PARAMETER))                                 \
    {                                                                                              \
        struct tmk_poll_marks marks = {.arrived = tmk_poll_mark()};                                \
        static void *_Atomic known, *_Atomic known_other;                                          \
        typeof(time_##symbol) *next = (typeof(next))next_definition(&known, #symbol);              \
        tmk_settle_polls();                                                                        \
        if (!tmk_mpi_running || !tmk_host_enter_mpi())                                             \
            return next(LIST(n, ARGUMENT));                                                        \
        marks.called = tmk_poll_mark();                                                            \
        int result = next(LIST(n, ARGUMENT));                                                      \
        marks.returned = tmk_poll_mark();                                                          \
        if (tmk_polls_are_dense(tmk_host_leave_poll(), &marks) &&                                  \
            (void *)next == next_definition(&known_other, #other)) {                               \
            atomic_store_explicit(&bare_##symbol, next, memory_order_relaxed);                     \
            tmk_skip_polls();                                                                      \
        }                                                                                          \
        tmk_polls.departed = tmk_poll_mark();                                                      \
        return result;                                                                             \
    }                                                                                              \
    TMK_EXPORT int symbol(LIST(n, PARAMETER));                                                     \
    int symbol(LIST(n, PARAMETER))                                                                 \
    {                                                                                              \
        typeof(symbol) *bare = atomic_load_explicit(&bare_##symbol, memory_order_relaxed);         \
        return bare && tmk_may_skip_poll() ? bare(LIST(n, ARGUMENT))                               \
                                           : time_##symbol(LIST(n, ARGUMENT));                     \
    }
#undef POLL
#define POLL(name, n)                                                                              \
    POLL_STAND_IN(MPI_##name, PMPI_##name, n) POLL_STAND_IN(PMPI_##name, MPI_##name, n)
#include "mpi/calls.def"

#define INITIALIZER(name, n)                                                                       \
    BOTH_NAMES(name, n, {                                                                          \
        bool ours = tmk_mpi_starting();                                                            \
        int result = next(LIST(n, ARGUMENT));                                                      \
        if (ours)                                                                                  \
            tmk_mpi_started_with(result);                                                          \
        return result;                                                                             \
    })
INITIALIZER(Init, 2)
INITIALIZER(Init_thread, 4)

BOTH_NAMES(Abort, 2, {
    if (tmk_mpi_running)
        tmk_host_leave_early("called MPI_Abort");
    return next(a0, a1);
})

/* These do nothing, but a Fortran program names none of the functions above, and a linker keeps a
 * library only if the program names something in it. MPI_Finalize is left unwrapped for the same
 * reason: it is what keeps the MPI library. */
#define FORTRAN_ANCHOR(symbol, n) STAND_IN(void, symbol, n, next(LIST(n, ARGUMENT));)
FORTRAN_ANCHOR(mpi_init_, 1)
FORTRAN_ANCHOR(mpi_init_f08_, 1)
FORTRAN_ANCHOR(mpi_init_thread_, 3)
FORTRAN_ANCHOR(mpi_init_thread_f08_, 3)
