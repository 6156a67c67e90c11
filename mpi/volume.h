/* The bytes that an MPI call sends: the size of the data in its send buffer, however the library
 * routes it. These run after the call has succeeded, and look only at arguments that the standard
 * makes significant on this rank, since asking about any other could raise an MPI error. */
#ifndef TMK_MPI_VOLUME_H
#define TMK_MPI_VOLUME_H

#include "mpi/library.h"

bool tmk_mpi_is_root(tmk_word root, tmk_word comm);

/* How many ranks a collective, or a neighbourhood collective, sends to. */
int tmk_mpi_peers(tmk_word comm);
int tmk_mpi_neighbours(tmk_word comm);

/* Arrays of counts hold ints, or 64-bit counts if `wide`. */
int64_t tmk_mpi_own_count(bool wide, tmk_word counts, tmk_word comm);
int64_t tmk_mpi_sum(bool wide, tmk_word counts, int length);
uint64_t tmk_mpi_typed_sum(bool wide, tmk_word counts, tmk_word types, int length);

/* Remembers what a new persistent request sends, and adds that up for an array of started ones. */
void tmk_mpi_remember(tmk_word request, uint64_t bytes);
uint64_t tmk_mpi_started(int count, tmk_word requests);

#define COUNT(word) (wide ? (int64_t)(word) : (int)(word))
#define OWN(counts, comm) tmk_mpi_own_count(wide, counts, comm)
#define SUM(counts, length) tmk_mpi_sum(wide, counts, length)
#define TYPED_SUM(counts, types, length) tmk_mpi_typed_sum(wide, counts, types, length)

static inline uint64_t volume(int64_t count, tmk_word type)
{
    if (count <= 0)
        return 0;
    /* MPICH's basic types carry their size in the handle. */
    if (tmk_mpi.int_handles && (uint32_t)type >> 24 == 0x4c)
        return (uint64_t)count * (type >> 8 & 0xff);
    int64_t size = 0;
    tmk_mpi.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

static inline uint64_t sent_to(tmk_word rank, int64_t count, tmk_word type)
{
    return (int)rank == tmk_mpi.proc_null ? 0 : volume(count, type);
}

/* False in the receiving group of an intercommunicator. */
static inline bool contributes(tmk_word root) { return (int)root >= 0; }

static inline bool in_place(tmk_word buffer) { return buffer == tmk_mpi.in_place; }

static inline bool only_reads(tmk_word operation) { return tmk_mpi_same(operation, tmk_mpi.no_op); }

static inline int members(tmk_word comm)
{
    int size = 0;
    tmk_mpi.Comm_size(comm, &size);
    return size;
}

#endif
