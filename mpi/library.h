/* The program's MPI library, found at run time. Nothing here is compiled against an mpi.h or linked
 * to an MPI, so one build serves Open MPI and every MPI with MPICH's binary interface, and it can
 * be preloaded into any program. */
#ifndef TMK_MPI_LIBRARY_H
#define TMK_MPI_LIBRARY_H

#include <stddef.h>
#include <stdint.h>

/* Any argument of an MPI call. On 64-bit Linux an int, a handle, a pointer and an offset each take
 * one register or stack slot. The upper half of an int is undefined. */
typedef uint64_t tmk_word;

/* Where MPI returns a handle: an int in MPICH, a pointer in Open MPI. */
typedef union {
    int number;
    void *pointer;
} tmk_mpi_handle;

typedef int tmk_mpi_delete_fn(tmk_word comm, int key, void *value, void *extra);
typedef int tmk_mpi_copy_fn(tmk_word comm, int key, void *extra, void *in, void *out, int *copied);

#define TMK_MPI_FUNCTIONS(F)                                                                       \
    F(Cartdim_get, tmk_word comm, int *dimensions)                                                 \
    F(Comm_create, tmk_word comm, tmk_word group, tmk_mpi_handle *made)                            \
    F(Comm_create_keyval, tmk_mpi_copy_fn *, tmk_mpi_delete_fn *, int *key, void *extra)           \
    F(Comm_free, tmk_mpi_handle *comm)                                                             \
    F(Comm_get_parent, tmk_mpi_handle *parent)                                                     \
    F(Comm_group, tmk_word comm, tmk_mpi_handle *group)                                            \
    F(Comm_rank, tmk_word comm, int *rank)                                                         \
    F(Comm_remote_size, tmk_word comm, int *size)                                                  \
    F(Comm_set_attr, tmk_word comm, int key, void *value)                                          \
    F(Comm_set_errhandler, tmk_word comm, tmk_word handler)                                        \
    F(Comm_size, tmk_word comm, int *size)                                                         \
    F(Comm_test_inter, tmk_word comm, int *inter)                                                  \
    F(Dist_graph_neighbors_count, tmk_word comm, int *in, int *out, int *weighted)                 \
    F(Graph_neighbors_count, tmk_word comm, int rank, int *count)                                  \
    F(Group_free, tmk_mpi_handle *group)                                                           \
    F(Ibarrier, tmk_word comm, tmk_mpi_handle *request)                                            \
    F(Irecv, void *, int, tmk_word type, int from, int tag, tmk_word comm, tmk_mpi_handle *)       \
    F(Isend, const void *, int, tmk_word type, int to, int tag, tmk_word comm, tmk_mpi_handle *)   \
    F(Test, tmk_mpi_handle *request, int *done, tmk_word status)                                   \
    F(Topo_test, tmk_word comm, int *kind)                                                         \
    F(Type_size_x, tmk_word type, int64_t *size)

struct tmk_mpi_library {
    bool int_handles;
    int proc_null, root, graph, cartesian;
    tmk_word world, self, comm_null, byte, no_op, errors_return, in_place, status_ignore;
    void *(*Comm_f2c)(int comm); /* null with int handles */
#define TMK_MEMBER(name, ...) int (*name)(__VA_ARGS__);
    TMK_MPI_FUNCTIONS(TMK_MEMBER) /* the library's own, so they pass by every wrapper */
#undef TMK_MEMBER
};

[[gnu::visibility("hidden")]] extern struct tmk_mpi_library tmk_mpi;

/* Fills tmk_mpi, and makes no MPI call. False for an MPI with another binary interface. `file` is
 * set to the library's path, or to null if there is no real MPI, only a serial stand-in. */
bool tmk_mpi_identify(const char **file);

/* The definition of `name` that ours hides, or null. */
void *tmk_mpi_find(const char *name);

/* The same for a function that the program has called; as with any unresolved symbol, the process
 * ends if there is none. */
void *tmk_mpi_require(const char *name);

/* Element `index` of an array of handles. */
static inline tmk_word tmk_mpi_handle_at(const void *handles, size_t index)
{
    return tmk_mpi.int_handles ? (tmk_word)((const int *)handles)[index]
                               : (tmk_word)((void *const *)handles)[index];
}

static inline tmk_word tmk_mpi_word(const tmk_mpi_handle *handle)
{
    return tmk_mpi_handle_at(handle, 0);
}

static inline bool tmk_mpi_same(tmk_word a, tmk_word b)
{
    return tmk_mpi.int_handles ? (int)a == (int)b : a == b;
}

#endif
