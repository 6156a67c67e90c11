#include "markers/loans.h"

#include "markers/courtesy.h"
#include "markers/process.h"
#include "markers/regions.h"
#include "markers/tallymark.h"
#include "markers/threads.h"

#include <stdlib.h>

enum { MOST_OPEN = 64 };

/* The open process-wide regions, outermost first. All are one thread's. */
static const struct tmk_thread *borrower;
static const struct tmk_node *open_regions[MOST_OPEN];
static size_t open_count;

static size_t sum_count(const struct tmk_thread *thread) { return TMK_SUM_WORDS + thread->width; }

static void restart(const struct tmk_thread *thread, struct tmk_loan *loan)
{
    loan->team_count = TMK_GET(thread->team_count);
    loan->flops_at_start = TMK_GET(thread->charged.flops);
    loan->bytes_at_start = TMK_GET(thread->charged.bytes);
    loan->at_start[TMK_SUM_TICKS] = tmk_clock_now();
    loan->at_start[TMK_SUM_MPI_TICKS] = TMK_GET(thread->charged.mpi_ticks);
    loan->at_start[TMK_SUM_MPI_CALLS] = TMK_GET(thread->charged.mpi_calls);
    loan->at_start[TMK_SUM_MPI_BYTES] = TMK_GET(thread->charged.mpi_bytes);
    tmk_reader_peek(thread->reader, loan->at_start + TMK_SUM_WORDS);
}

static void count_start(const struct tmk_thread *thread, struct tmk_loan *loan, int64_t sign)
{
    loan->flops += (double)sign * loan->flops_at_start;
    loan->bytes += (double)sign * loan->bytes_at_start;
    for (size_t i = 0; i < sum_count(thread); i++)
        loan->sums[i] += (uint64_t)sign * loan->at_start[i];
}

void tmk_bring_loan_up_to_date(const struct tmk_thread *thread, struct tmk_loan *loan)
{
    /* A worker of a team that inherited the region counts in it that way. */
    if (!loan->open || (TMK_GET(thread->team_count) != loan->team_count &&
                        tmk_common_ancestor(thread->team_path, loan->path) == loan->path))
        return;
    count_start(thread, loan, TMK_OPENING);
    restart(thread, loan);
    count_start(thread, loan, TMK_CLOSING);
}

static struct tmk_loan *loan_to(const struct tmk_thread *thread, const struct tmk_path *path)
{
    struct tmk_loan *loan = thread->loans;
    while (loan && loan->path != path)
        loan = loan->next;
    return loan;
}

static void lend(struct tmk_thread *thread, size_t level)
{
    const struct tmk_path *path = open_regions[level]->path;
    struct tmk_loan *loan = loan_to(thread, path);
    if (!loan) {
        if (!(loan = calloc(1, sizeof *loan + 2 * sum_count(thread) * sizeof *loan->sums))) {
            tmk_threads.some_unmeasured = true;
            return;
        }
        loan->at_start = loan->sums + sum_count(thread);
        loan->path = path;
        loan->next = thread->loans;
        thread->loans = loan;
    }
    loan->covered =
        level ? tmk_common_ancestor(open_regions[level - 1]->path, path) : &tmk_root_path;
    loan->open = true;
    restart(thread, loan);
}

static void close_level(size_t level)
{
    for (struct tmk_thread *thread = tmk_threads.first; thread; thread = thread->next) {
        struct tmk_loan *loan = loan_to(thread, open_regions[level]->path);
        if (loan) {
            tmk_bring_loan_up_to_date(thread, loan);
            loan->open = false;
        }
    }
    for (open_count--; level < open_count; level++)
        open_regions[level] = open_regions[level + 1];
}

void tmk_lend_new_thread(struct tmk_thread *thread)
{
    for (size_t level = 0; level < open_count; level++)
        lend(thread, level);
}

void tmk_end_process_regions_of(const struct tmk_thread *thread)
{
    while (open_count && borrower == thread)
        close_level(open_count - 1);
}

void tmk_forget_loans(struct tmk_thread *thread)
{
    for (struct tmk_loan *loan = thread->loans, *next; loan; loan = next) {
        next = loan->next;
        free(loan);
    }
}

static int begin_locked(struct tmk_thread *self, struct tmk_name *name)
{
    if (open_count == MOST_OPEN || (open_count && borrower != self)) {
        tmk_set_busy(self, false);
        return borrower != self ? TALLYMARK_ERROR_BUSY : TALLYMARK_ERROR_LIMIT;
    }
    int status = tmk_begin_name(self, name);
    if (status || name->node->reentries)
        return status;
    tmk_flag(name->node, TMK_ROW_PROCESS_WIDE);
    borrower = self;
    open_regions[open_count] = name->node;
    for (struct tmk_thread *thread = tmk_threads.first; thread; thread = thread->next)
        if (thread != self)
            lend(thread, open_count);
    open_count++;
    return 0;
}

static int end_locked(struct tmk_thread *self, struct tmk_name *name)
{
    for (size_t level = 0; level < open_count; level++)
        if (open_regions[level] == name->node && !name->node->reentries)
            close_level(level);
    return tmk_end_name(self, name);
}

static int mark(const char *text, size_t length,
                int (*marker)(struct tmk_thread *, struct tmk_name *))
{
    int status;
    struct tmk_name *name = tmk_claim_name(text, length, &status);
    if (!name)
        return status;
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    tmk_activate_unless_in_handler();
    tmk_lock(&tmk_threads.lock);
    status = marker(tmk_self, name);
    tmk_unlock(&tmk_threads.lock);
    tmk_step_out(&saved);
    return status;
}

int tmk_begin_process(const char *text, size_t length) { return mark(text, length, begin_locked); }
int tmk_end_process(const char *text, size_t length) { return mark(text, length, end_locked); }

int tallymark_begin_process(const char *name)
{
    return tmk_begin_process(name, tmk_length_of(name));
}
int tallymark_end_process(const char *name) { return tmk_end_process(name, tmk_length_of(name)); }
