#include "mpi/volume.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static int rank_in(tmk_word comm)
{
    int rank = 0;
    tmk_mpi.Comm_rank(comm, &rank);
    return rank;
}

static bool is_inter(tmk_word comm)
{
    int inter = 0;
    tmk_mpi.Comm_test_inter(comm, &inter);
    return inter;
}

bool tmk_mpi_is_root(tmk_word root, tmk_word comm)
{
    return (int)root == tmk_mpi.root || ((int)root == rank_in(comm) && !is_inter(comm));
}

int tmk_mpi_peers(tmk_word comm)
{
    int size = 0;
    (is_inter(comm) ? tmk_mpi.Comm_remote_size : tmk_mpi.Comm_size)(comm, &size);
    return size;
}

int tmk_mpi_neighbours(tmk_word comm)
{
    int kind = 0, count = 0, sources, weighted;
    tmk_mpi.Topo_test(comm, &kind);
    if (kind == tmk_mpi.cartesian) {
        tmk_mpi.Cartdim_get(comm, &count);
        return 2 * count;
    }
    if (kind == tmk_mpi.graph)
        tmk_mpi.Graph_neighbors_count(comm, rank_in(comm), &count);
    else
        tmk_mpi.Dist_graph_neighbors_count(comm, &sources, &count, &weighted);
    return count;
}

static int64_t count_at(bool wide, tmk_word counts, int index)
{
    return wide ? ((const int64_t *)counts)[index] : ((const int *)counts)[index];
}

int64_t tmk_mpi_own_count(bool wide, tmk_word counts, tmk_word comm)
{
    return count_at(wide, counts, rank_in(comm));
}

int64_t tmk_mpi_sum(bool wide, tmk_word counts, int length)
{
    int64_t sum = 0;
    for (int i = 0; i < length; i++)
        sum += count_at(wide, counts, i);
    return sum;
}

uint64_t tmk_mpi_typed_sum(bool wide, tmk_word counts, tmk_word types, int length)
{
    uint64_t sum = 0;
    for (int i = 0; i < length; i++)
        sum += volume(count_at(wide, counts, i), tmk_mpi_handle_at((const void *)types, i));
    return sum;
}

/* Persistent requests by handle. MPI reuses the handles of freed ones, so entries are overwritten
 * and never removed. Readers take no lock, which is why an outgrown table is kept. */
struct requests {
    struct requests *outgrown;
    size_t capacity, used;
    struct entry {
        _Atomic tmk_word request;
        _Atomic uint64_t bytes;
    } entries[];
};

static _Atomic(struct requests *) requests;

static struct entry *entry_for(struct requests *table, tmk_word request)
{
    for (size_t i = request * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
        struct entry *entry = &table->entries[i & (table->capacity - 1)];
        tmk_word found = entry->request;
        if (found == request || !found)
            return entry;
    }
}

static void put(struct requests *table, tmk_word request, uint64_t bytes)
{
    struct entry *entry = entry_for(table, request);
    table->used += !entry->request;
    entry->bytes = bytes;
    entry->request = request;
}

static void grow(void)
{
    struct requests *old = requests;
    size_t capacity = old ? 2 * old->capacity : 64;
    struct requests *table = calloc(1, sizeof *table + capacity * sizeof *table->entries);
    if (!table)
        return;
    table->outgrown = old;
    table->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++)
        if (old->entries[i].request)
            put(table, old->entries[i].request, old->entries[i].bytes);
    requests = table;
}

void tmk_mpi_remember(tmk_word request, uint64_t bytes)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    if (!requests || 2 * requests->used >= requests->capacity)
        grow();
    if (requests && requests->used + 1 < requests->capacity)
        put(requests, request, bytes);
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

uint64_t tmk_mpi_started(int count, tmk_word started)
{
    struct requests *table = requests;
    uint64_t bytes = 0;
    for (int i = 0; table && i < count; i++)
        bytes += entry_for(table, tmk_mpi_handle_at((const void *)started, i))->bytes;
    return bytes;
}
