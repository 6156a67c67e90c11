/* The meeting is two nonblocking barriers on MPI_COMM_WORLD. They are safe there, unlike a message,
 * which a wildcard receive could take: by MPI_Finalize a rank has started every collective of the
 * program's, so one more can match nothing but its like.
 *
 * The first barrier waits for late ranks, and the roll call tells late from absent. A rank may give
 * up on it and a later one still pass it, which is what the second barrier finds out. */
#include "mpi/meeting.h"

#include "markers/checkpoint/checkpoint.h"
#include "mpi/gather.h"

#include <time.h>

constexpr uint64_t SECOND = 1'000'000'000;
constexpr uint64_t LONGEST_PERIOD = 30 * SECOND;

enum { DOUBT_POLLS = 20, DOUBT_POLL_NS = 50000000, SHORT_PATIENCE_S = 3 };

struct meeting {
    const struct tmk_profile *final;
    uint64_t patience_ns;
    bool on_disk;
};

static enum tmk_roll call_roll(struct meeting *meeting)
{
    if (!meeting->on_disk)
        meeting->on_disk = tmk_host_hand_in(meeting->final);
    return tmk_host_call_roll(true);
}

/* Ranks missing from this node may only be in containers of their own, and then their files show
 * them. If not, the ranks part at once, and those without tallymark are sent nothing at all. */
static bool worth_trying(struct meeting *meeting)
{
    if (tmk_host_call_roll(false) != TMK_ROLL_SHORT_HERE)
        return true;
    for (int poll = 0; poll < DOUBT_POLLS; poll++) {
        enum tmk_roll roll = call_roll(meeting);
        if (roll == TMK_ROLL_APART)
            return false;
        if (roll == TMK_ROLL_COMPLETE || !meeting->on_disk)
            return true;
        nanosleep(&(struct timespec){0, DOUBT_POLL_NS}, nullptr);
    }
    return false;
}

/* Where the nodes share a folder, parting too early loses nothing, so patience is short. */
static bool should_give_up(struct meeting *meeting, uint64_t waited, bool first)
{
    switch (call_roll(meeting)) {
    case TMK_ROLL_APART:
        return true;
    case TMK_ROLL_COMPLETE:
        return !first && waited >= meeting->patience_ns + LONGEST_PERIOD;
    case TMK_ROLL_SHORT_HERE:
    case TMK_ROLL_SHORT:
        return waited >= meeting->patience_ns || (first && waited >= SHORT_PATIENCE_S * SECOND);
    default:
        return waited >= meeting->patience_ns;
    }
}

static bool pass_barrier(struct meeting *meeting, bool first)
{
    tmk_mpi_handle request;
    if (tmk_mpi.Ibarrier(tmk_mpi.world, &request))
        return false;
    for (uint64_t waited = 0, period = SECOND;; period *= period < LONGEST_PERIOD ? 2 : 1) {
        uint64_t left = waited < meeting->patience_ns ? meeting->patience_ns - waited : period;
        uint64_t wait = left < period ? left : period;
        enum tmk_outcome outcome = tmk_mpi_await(&request, wait);
        if (outcome != TMK_STILL_WAITING)
            return outcome == TMK_DONE;
        waited += wait;
        if (should_give_up(meeting, waited, first))
            return false;
    }
}

bool tmk_mpi_meet(const struct tmk_profile *final, uint64_t patience_ns)
{
    struct meeting meeting = {.final = final, .patience_ns = patience_ns};
    return worth_trying(&meeting) && pass_barrier(&meeting, true) && pass_barrier(&meeting, false);
}
