#include "markers/checkpoint/folder.h"

#include "markers/checkpoint/file.h"

#include <string.h>

struct census {
    struct tmk_listing listing;
    uint64_t job;
    int own_first_rank;
};

static void count_file(void *context, const char *, const struct tmk_checkpoint_name *name)
{
    struct census *census = context;
    struct tmk_listing *listing = &census->listing;
    if (name->job != census->job)
        return;
    listing->apart |= name->kind == TMK_CHECKPOINT_APART;
    if (name->kind != TMK_CHECKPOINT_DATA)
        return;
    listing->ranks += (uint64_t)name->ranks;
    listing->other_nodes += name->first_rank != census->own_first_rank;
    if (name->first_rank < listing->first_rank)
        listing->first_rank = name->first_rank;
}

struct tmk_listing tmk_folder_list(const char *folder, const struct tmk_checkpoint_header *job,
                                   int own_first_rank)
{
    struct census census = {{.first_rank = INT_MAX}, job->job, own_first_rank};
    tmk_checkpoint_visit(folder, count_file, &census);
    if (*folder && census.listing.ranks < job->job_size)
        tmk_checkpoint_visit_beside(folder, count_file, &census);
    return census.listing;
}

struct clearance {
    uint64_t job;
    bool other_jobs_too;
    const char *spared;
};

static void remove_file(void *context, const char *path, const struct tmk_checkpoint_name *name)
{
    const struct clearance *clearance = context;
    if ((clearance->other_jobs_too || name->job == clearance->job) &&
        strcmp(path, clearance->spared) != 0)
        tmk_checkpoint_remove(path);
}

void tmk_folder_clear(const char *folder, uint64_t job, bool other_jobs_too, const char *spared)
{
    tmk_checkpoint_visit(folder, remove_file, &(struct clearance){job, other_jobs_too, spared});
}

void tmk_folder_clear_beside(const char *folder, uint64_t job, const char *spared)
{
    tmk_checkpoint_visit_beside(folder, remove_file, &(struct clearance){job, false, spared});
}
