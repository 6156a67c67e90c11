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
    struct tmk_thread *thread = tmk_is_off() ? NULL : tmk_claim_thread(&status);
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

static __attribute__((noinline)) void tell_reader(struct tmk_thread *thread, uint64_t now,
                                                  bool waiting)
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

TMK_INLINE void charge_call(struct tmk_charges *charges, uint64_t ticks, uint64_t bytes)
{
    TMK_ADD(charges->mpi_ticks, ticks);
    TMK_ADD(charges->mpi_calls, 1);
    TMK_ADD(charges->mpi_bytes, bytes);
}

void tmk_host_leave_mpi(uint64_t bytes_sent)
{
    struct tmk_thread *thread = tmk_self;
    if (TMK_UNLIKELY(!thread))
        return;
    uint64_t now = tmk_clock_now(), ticks = now - TMK_GET(thread->mpi_since);
    TMK_SET(thread->mpi_since, 0);
    charge_call(&thread->current->own, ticks, bytes_sent);
    charge_call(&thread->charged, ticks, bytes_sent);
    if (thread->reader->wants_waits)
        tell_reader(thread, now, false);
}
