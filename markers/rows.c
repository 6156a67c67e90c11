#include "markers/rows.h"

#include "component/machine.h"
#include "markers/columns.h"
#include "markers/process.h"
#include "markers/sums.h"
#include "markers/threads.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const struct tmk_column declared_columns[] = {
    {.name = "flops",
     .source = "declared",
     .unit = "FLOP",
     .description = "Floating-point operations, as the program declared them",
     .definition = "tallymark_add_work"},
    {.name = "bytes",
     .source = "declared",
     .unit = "B",
     .description = "Bytes moved, as the program declared them",
     .definition = "tallymark_add_work"}};

enum { DECLARED_COLUMNS = sizeof declared_columns / sizeof *declared_columns };

struct tmk_profile *tmk_profile_for_rows(void)
{
    struct tmk_profile *profile = tmk_profile_for_plan(tmk_process.plan);
    for (size_t i = 0; profile && i < DECLARED_COLUMNS; i++) {
        if (tmk_profile_column(profile, &declared_columns[i]) < 0) {
            tmk_profile_free(profile);
            return nullptr;
        }
    }
    return profile;
}

int tmk_row_of_path(struct tmk_profile *profile, const struct tmk_path *path)
{
    const struct tmk_label *labels[TMK_MAX_DEPTH];
    size_t depth = 0;
    for (; path->parent; path = path->parent)
        labels[depth++] = path->label;
    int row = TMK_TOTAL_ROW;
    while (depth-- && row >= 0)
        row = tmk_profile_row(profile, row, labels[depth]->text, labels[depth]->length);
    return row;
}

static const char *why_undeclared(const char *figure)
{
    for (size_t i = 0; i < tmk_plan_metric_count(tmk_process.plan); i++)
        if (!strcmp(tmk_plan_metric(tmk_process.plan, i)->name, figure))
            return "none was declared with tallymark_add_work";
    return "not among the events; add roofline to TALLYMARK_EVENTS, or call tallymark_add_work";
}

static struct tmk_value declared(const char *figure, double amount)
{
    return (struct tmk_value){.amount = amount,
                              .reason = amount > 0 ? nullptr : why_undeclared(figure)};
}

static void fill_values(struct tmk_value *values, const struct tmk_thread *thread,
                        const struct tmk_amounts *sum, unsigned extra_marks, unsigned void_marks)
{
    size_t metrics = tmk_plan_metric_count(tmk_process.plan);
    tmk_evaluate_columns(tmk_process.plan, thread->reader, sum->counts + TMK_SUM_WORDS, values);
    /* An MPI library's idle helper threads would otherwise pass for time that was well covered. */
    bool bystander = thread->number && TMK_GET(thread->newest) == thread->root;
    for (size_t i = 0; i < metrics; i++) {
        values[i].marks = (values[i].marks | extra_marks) & ~void_marks;
        if (bystander && values[i].amount == 0 && values[i].observed == values[i].possible)
            values[i].observed = values[i].possible = 0;
    }
    values[metrics] = declared("flops", sum->flops);
    values[metrics + 1] = declared("bytes", sum->bytes);
}

static uint64_t nanoseconds(double ticks, double ns_per_tick)
{
    return (uint64_t)(ticks * ns_per_tick + 0.5);
}

static struct tmk_tally tally_of(const struct tmk_path_sum *entry, const struct tmk_amounts *sum,
                                 double ns_per_tick)
{
    /* A thread that is running may have been caught between two of these. */
    uint64_t ticks = sum->counts[TMK_SUM_TICKS], in_mpi = sum->counts[TMK_SUM_MPI_TICKS];
    return (struct tmk_tally){
        .calls = entry->calls,
        .ns = nanoseconds((double)ticks, ns_per_tick),
        .overhead_ns = nanoseconds((double)sum->pairs * tmk_threads.pair_ticks, ns_per_tick),
        .mpi_ns = nanoseconds((double)(in_mpi < ticks ? in_mpi : ticks), ns_per_tick),
        .mpi_calls = sum->counts[TMK_SUM_MPI_CALLS],
        .mpi_bytes = sum->counts[TMK_SUM_MPI_BYTES],
        .flags = entry->flags};
}

static bool record_sums(struct tmk_profile *profile, const struct tmk_thread *thread,
                        struct tmk_sums *sums, struct tmk_value *values, bool ending)
{
    int cpu = thread == tmk_self ? sched_getcpu() : TMK_GET(thread->cpu);
    struct tmk_thread_identity identity = {thread->number, tmk_socket_of_cpu(cpu)};
    double ns_per_tick = tmk_clock_ns_per_tick();
    sums->entries[0].calls = thread->number == 0;
    sums->entries[0].row = TMK_TOTAL_ROW;
    for (size_t index = 0; index < sums->count; index++) {
        struct tmk_path_sum *entry = &sums->entries[index];
        const struct tmk_label *label = entry->path->label;
        if (index)
            entry->row = tmk_profile_row(profile, sums->entries[entry->parent].row, label->text,
                                         label->length);
        bool of_all_threads = !index || entry->flags & TMK_ROW_PROCESS_WIDE;
        /* A worker's short stints say nothing of how long the region was. */
        fill_values(values, thread, tmk_sum_at(sums, index),
                    of_all_threads && tmk_threads.some_unmeasured ? TMK_MARK_INCOMPLETE : 0,
                    entry->calls ? 0 : TMK_MARK_UNRESOLVED);
        struct tmk_tally tally = tally_of(entry, tmk_sum_at(sums, index), ns_per_tick);
        tally.values = tally.calls || tally.ns ? values : nullptr;
        if (!ending)
            tally.flags &= ~(unsigned)TMK_ROW_LEFT_OPEN;
        if (entry->row < 0 || !tmk_profile_record(profile, identity, entry->row, &tally))
            return false;
    }
    return true;
}

bool tmk_record_thread(struct tmk_profile *profile, const struct tmk_thread *thread, bool ending)
{
    struct tmk_sums sums;
    struct tmk_value *values =
        calloc(tmk_plan_metric_count(tmk_process.plan) + DECLARED_COLUMNS, sizeof *values);
    bool ok = tmk_sum_thread(&sums, thread) && values &&
              record_sums(profile, thread, &sums, values, ending);
    tmk_free_sums(&sums);
    free(values);
    return ok;
}
