/* Forgetting a region's totals, as LIKWID's markers can. What it had so far becomes a debit, so its
 * ancestors keep that work, and no other thread's tree is written. */
#include "markers/courtesy.h"
#include "markers/regions.h"
#include "markers/sums.h"
#include "markers/tallymark.h"
#include "markers/threads.h"

/* Another thread's part in the region is forgotten only if it came from inheriting it. */
static bool forget_on(struct tmk_thread *thread, const struct tmk_label *label)
{
    struct tmk_sums sums;
    bool ok = tmk_sum_thread(&sums, thread);
    for (size_t index = 0; ok && index < sums.count; index++)
        if (sums.entries[index].path->label == label &&
            (thread == tmk_self || !sums.entries[index].calls))
            ok = tmk_add_debit(thread, &sums, index);
    tmk_free_sums(&sums);
    return ok;
}

int tmk_host_reset_region(const char *text)
{
    int status;
    const struct tmk_name *name = tmk_claim_name(text, tmk_length_of(text), &status);
    if (!name)
        return status;
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    status = tmk_is_open(TMK_GET(name->node->ticks)) ? TALLYMARK_ERROR_BUSY : 0;
    tmk_lock(&tmk_threads.lock);
    for (struct tmk_thread *thread = tmk_threads.first; !status && thread; thread = thread->next)
        status = forget_on(thread, name->label) ? 0 : TALLYMARK_ERROR_LIMIT;
    tmk_unlock(&tmk_threads.lock);
    tmk_step_out(&saved);
    tmk_set_busy(tmk_self, false);
    return status;
}
