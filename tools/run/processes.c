#include "tools/run/processes.h"

#include "component/clock.h"

#include <stdlib.h>

/* Packed, since a script may start very many. */
struct process {
    struct process *next;
    void *bytes;
    size_t size;
};

struct tmk_track {
    struct process *first, *last;
    uint64_t ended_ns;
};

static struct tmk_track *track_free_at(struct tmk_processes *processes, uint64_t began_ns)
{
    for (size_t i = 0; i < processes->track_count; i++)
        if (processes->tracks[i].ended_ns <= began_ns)
            return &processes->tracks[i];
    struct tmk_track *tracks =
        reallocarray(processes->tracks, processes->track_count + 1, sizeof *tracks);
    if (!tracks)
        return nullptr;
    processes->tracks = tracks;
    tracks[processes->track_count] = (struct tmk_track){};
    return &tracks[processes->track_count++];
}

bool tmk_processes_keep(struct tmk_processes *processes, struct tmk_profile *profile,
                        uint64_t began_ns)
{
    struct tmk_track *track = track_free_at(processes, began_ns);
    struct process *process = calloc(1, sizeof *process);
    bool kept = track && process && (process->bytes = tmk_profile_pack(profile, &process->size));
    tmk_profile_free(profile);
    if (!kept) {
        free(process);
        return false;
    }
    *(track->last ? &track->last->next : &track->first) = process;
    track->last = process;
    track->ended_ns = tmk_monotonic_ns();
    processes->count++;
    return true;
}

bool tmk_processes_add_all(struct tmk_processes *processes, struct tmk_profile *rank)
{
    bool whole = true;
    int next_thread = 0;
    for (size_t i = 0; i < processes->track_count; i++) {
        int first_thread = next_thread;
        for (struct process *process = processes->tracks[i].first, *next; process; process = next) {
            char error[TMK_ERROR_SIZE];
            struct tmk_profile *profile = tmk_profile_unpack(process->bytes, process->size, error);
            int end = profile ? tmk_profile_add_process(rank, profile, first_thread) : -1;
            whole = whole && end >= 0;
            next_thread = end > next_thread ? end : next_thread;
            next = process->next;
            tmk_profile_free(profile);
            free(process->bytes);
            free(process);
        }
    }
    free(processes->tracks);
    *processes = (struct tmk_processes){};
    return whole;
}
