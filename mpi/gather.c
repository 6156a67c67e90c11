#include "mpi/gather.h"

#include "component/clock.h"
#include "markers/host.h"
#include "markers/tallymark.h"
#include "mpi/tree.h"

#include <sched.h>
#include <time.h>

enum { EAGER_NS = 50000, LONGEST_PAUSE_NS = 1000000, LONGEST_STEP_NS = 1000000000, POLLS = 2 };

enum tmk_outcome tmk_mpi_await(tmk_mpi_handle *request, uint64_t patience_ns)
{
    uint64_t waited = 0;
    for (uint64_t last = tmk_monotonic_ns(); waited < patience_ns;) {
        /* One poll advances a collective by one step, and some transports not even that. */
        for (int done = 0, poll = 0; poll < POLLS; poll++) {
            if (tmk_mpi.Test(request, &done, tmk_mpi.status_ignore))
                return TMK_FAILED;
            if (done)
                return TMK_DONE;
        }
        uint64_t pause = waited / 8 < LONGEST_PAUSE_NS ? waited / 8 : LONGEST_PAUSE_NS;
        if (waited < EAGER_NS)
            sched_yield();
        else
            nanosleep(&(struct timespec){0, (long)pause}, nullptr);
        uint64_t now = tmk_monotonic_ns();
        waited += now - last < LONGEST_STEP_NS ? now - last : LONGEST_STEP_NS;
        last = now;
    }
    return TMK_STILL_WAITING;
}

static bool send_bytes(const struct tmk_channel *channel, int to, const void *bytes, size_t size)
{
    tmk_mpi_handle request;
    return !tmk_mpi.Isend(bytes, (int)size, tmk_mpi.byte, to, 0, tmk_mpi_word(channel->context),
                          &request) &&
           tmk_mpi_await(&request, UINT64_MAX) == TMK_DONE;
}

static bool receive_bytes(const struct tmk_channel *channel, int from, void *bytes, size_t size)
{
    tmk_mpi_handle request;
    return !tmk_mpi.Irecv(bytes, bytes ? (int)size : 0, tmk_mpi.byte, from, 0,
                          tmk_mpi_word(channel->context), &request) &&
           tmk_mpi_await(&request, UINT64_MAX) == TMK_DONE;
}

/* Not MPI_Comm_dup, which would run the program's callbacks for its attributes. */
static bool copy_communicator(tmk_word comm, tmk_mpi_handle *copy)
{
    tmk_mpi_handle group;
    if (tmk_mpi.Comm_group(comm, &group))
        return false;
    bool made = !tmk_mpi.Comm_create(comm, tmk_mpi_word(&group), copy);
    tmk_mpi.Group_free(&group);
    if (made)
        tmk_mpi.Comm_set_errhandler(tmk_mpi_word(copy), tmk_mpi.errors_return);
    return made;
}

int tmk_mpi_gather(tmk_word comm, struct tmk_profile **profile, tmk_deliver_fn *deliver,
                   const char *path)
{
    tmk_mpi_handle copy;
    struct tmk_channel channel = {.send = send_bytes, .receive = receive_bytes, .context = &copy};
    if (!copy_communicator(comm, &copy))
        return TALLYMARK_ERROR_LIMIT;
    tmk_mpi.Comm_rank(comm, &channel.rank);
    tmk_mpi.Comm_size(comm, &channel.size);

    bool measured = tmk_host_enabled();
    tmk_tree_reduce(&channel, profile, &measured);
    int result = TALLYMARK_ERROR_NOT_MEASURED;
    if (channel.rank == 0 && measured)
        result = *profile ? deliver(*profile, path) : TALLYMARK_ERROR_WRITE;
    tmk_tree_broadcast(&channel, &result);
    tmk_mpi.Comm_free(&copy);
    return result;
}
