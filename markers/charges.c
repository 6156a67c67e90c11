/* Declared work and MPI calls, charged to the current node. Snapshots add them to its ancestors. */
#include "markers/process.h"
#include "markers/regions.h"
#include "markers/tallymark.h"

#include <math.h>

static bool is_amount(double amount)
{
    return isgreaterequal(amount, 0) && islessequal(amount, 1e30);
}

int tallymark_add_work(double flops, double bytes)
{
    int status = 0;
    struct tmk_thread *thread = tmk_is_off() ? nullptr : tmk_claim_thread(&status);
    if (!thread)
        return status;
    if (is_amount(flops) && is_amount(bytes)) {
        TMK_ADD(thread->current->own.flops, flops);
        TMK_ADD(thread->current->own.bytes, bytes);
        TMK_ADD(thread->charged.flops, flops);
        TMK_ADD(thread->charged.bytes, bytes);
    } else {
        tmk_count_mishap(TMK_MISHAP_ARGUMENT);
        status = TALLYMARK_ERROR_ARGUMENT;
    }
    if (thread->current == thread->root)
        tmk_activate_unless_in_handler();
    tmk_set_busy(thread, false);
    return status;
}

[[gnu::noinline]] static void tell_reader(struct tmk_thread *thread, uint64_t now, bool waiting)
{
    if (TMK_GET(thread->busy))
        return;
    tmk_set_busy(thread, true);
    tmk_reader_wait(thread->reader, now, waiting);
    tmk_set_busy(thread, false);
}

bool tmk_host_enter_mpi(void)
{
    struct tmk_thread *thread = tmk_self;
    if (TMK_UNLIKELY(!thread) && (tmk_is_off() || !(thread = tmk_adopt_this_thread())))
        return false;
    if (TMK_GET(thread->mpi_since))
        return false;
    uint64_t now = tmk_clock_now();
    TMK_SET(thread->mpi_since, now);
    if (thread->reader->wants_waits)
        tell_reader(thread, now, true);
    return true;
}

TMK_INLINE void charge(struct tmk_charges *charges, uint64_t calls, uint64_t ticks, uint64_t bytes)
{
    TMK_ADD(charges->mpi_ticks, ticks);
    TMK_ADD(charges->mpi_calls, calls);
    TMK_ADD(charges->mpi_bytes, bytes);
}

TMK_INLINE struct tmk_span leave_mpi(uint64_t bytes_sent)
{
    struct tmk_thread *thread = tmk_self;
    if (TMK_UNLIKELY(!thread))
        return (struct tmk_span){};
    struct tmk_span span = {TMK_GET(thread->mpi_since), tmk_clock_now()};
    TMK_SET(thread->mpi_since, 0);
    charge(&thread->current->own, 1, span.ended - span.began, bytes_sent);
    charge(&thread->charged, 1, span.ended - span.began, bytes_sent);
    if (thread->reader->wants_waits)
        tell_reader(thread, span.ended, false);
    return span;
}

void tmk_host_leave_mpi(uint64_t bytes_sent) { leave_mpi(bytes_sent); }

struct tmk_span tmk_host_leave_poll(void)
{
    if (tmk_self)
        tmk_self->polled = tmk_self->current;
    return leave_mpi(0);
}

void tmk_host_add_polls(uint64_t calls, uint64_t ticks)
{
    struct tmk_thread *thread = tmk_self;
    if (!thread || !thread->polled)
        return;
    charge(&thread->polled->own, calls, ticks, 0);
    charge(&thread->charged, calls, ticks, 0);
}
