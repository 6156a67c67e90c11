/* For 3 ranks. Each region is named "CALLS BYTES what", with the job's totals worked out by hand.
 */
#include "tallymark_mpi.h"
#include "tests/check.h"

#define EXPECT(calls, bytes, what, ...)                                                            \
    do {                                                                                           \
        char name[200];                                                                            \
        snprintf(name, sizeof name, "%d %d %s", calls, (int)(bytes), what);                        \
        tallymark_begin(name);                                                                     \
        __VA_ARGS__;                                                                               \
        tallymark_end(name);                                                                       \
    } while (0)
#define EACH_SENDS(bytes, call) EXPECT(3, 3 * (bytes), #call, call)
#define WAITED(call) call, MPI_Wait(&request, MPI_STATUS_IGNORE)

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL

static int rank, next, previous;
static double out[256], in[256];
static MPI_Request request;
static const int counts[] = {1, 2, 4}, places[] = {0, 64, 128};

static void point_to_point(void)
{
    MPI_Datatype strided;
    MPI_Type_vector(3, 2, 5, MPI_DOUBLE, &strided);
    MPI_Type_commit(&strided);
    EACH_SENDS(48, MPI_Sendrecv(out, 1, strided, next, 0, in, 9, MPI_DOUBLE, previous, 0, WORLD,
                                MPI_STATUS_IGNORE));
    EACH_SENDS(
        20, MPI_Sendrecv_replace(out, 5, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE));
    EACH_SENDS(0, MPI_Send(out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD));
    EXPECT(9, 3 * 7 * 2, "Irecv, Ssend, Wait",
           MPI_Irecv(in, 7, MPI_SHORT, previous, 0, WORLD, &request),
           WAITED(MPI_Ssend(out, 7, MPI_SHORT, next, 0, WORLD)));

    enum { PAIRS = 50 };
    MPI_Request requests[2 * PAIRS];
    for (int round = 1; round <= 2; round++) {
        /* The second round makes sends of the handles that were receives. */
        MPI_Request *sends = requests + (round == 1 ? 0 : PAIRS);
        MPI_Request *receives = requests + (round == 1 ? PAIRS : 0);
        EXPECT(
            3 * 2 * 2 * PAIRS, 0, "persistent requests", for (int i = 0; i < PAIRS; i++) {
                MPI_Send_init(out, round, MPI_DOUBLE, next, i, WORLD, &sends[i]);
                MPI_Recv_init(in + 2 * i, round, MPI_DOUBLE, previous, i, WORLD, &receives[i]);
            });
        EXPECT(
            3 * 2 * 2, 3 * 2 * PAIRS * 8 * round, "Startall", for (int i = 0; i < 2; i++) {
                MPI_Startall(2 * PAIRS, requests);
                MPI_Waitall(2 * PAIRS, requests, MPI_STATUSES_IGNORE);
            });
        for (int i = 0; i < 2 * PAIRS; i++)
            MPI_Request_free(&requests[i]);
    }

    /* A call that fails still returns its own error, and sent nothing. */
    MPI_Comm lenient;
    MPI_Comm_dup(WORLD, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    EXPECT(3, 0, "failure", CHECK(MPI_Send(out, 1, NO_TYPE, next, 0, lenient) != MPI_SUCCESS));
}

static void collectives(void)
{
    const int same[] = {2, 2, 2}, own[] = {counts[rank], counts[rank], counts[rank]};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    const MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};
    MPI_Datatype at_root = rank == 1 ? MPI_INT : NO_TYPE;
    void *in_place_at_root = rank == 1 ? MPI_IN_PLACE : out;
    MPI_Datatype unless_root = rank == 1 ? NO_TYPE : MPI_INT;
    EXPECT(3, 40, "Bcast", MPI_Bcast(out, 5, MPI_DOUBLE, 1, WORLD));
    EXPECT(6, 40, "Ibcast", WAITED(MPI_Ibcast(out, 5, MPI_DOUBLE, 1, WORLD, &request)));
    EACH_SENDS(16, MPI_Reduce(out, in, 2, MPI_DOUBLE, MPI_SUM, 1, WORLD));
    EACH_SENDS(24, MPI_Allreduce(MPI_IN_PLACE, in, 3, MPI_DOUBLE, MPI_SUM, WORLD));
    EACH_SENDS(8, MPI_Scan(out, in, 2, MPI_INT, MPI_SUM, WORLD));
    EACH_SENDS(28, MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD));
    EACH_SENDS(24, MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD));
    EACH_SENDS(8, MPI_Gather(in_place_at_root, 2, unless_root, in, 2, at_root, 1, WORLD));
    EXPECT(3, 28, "Gatherv",
           MPI_Gatherv(in_place_at_root, counts[rank], unless_root, in, counts, places, at_root, 1,
                       WORLD));
    EACH_SENDS(8, MPI_Allgather(MPI_IN_PLACE, 9, NO_TYPE, in, 2, MPI_INT, WORLD));
    EXPECT(3, 28, "Allgatherv",
           MPI_Allgatherv(MPI_IN_PLACE, 9, NO_TYPE, in, counts, places, MPI_INT, WORLD));
    EXPECT(3, 24, "Scatter", MPI_Scatter(out, 2, at_root, in, 2, MPI_INT, 1, WORLD));
    EXPECT(3, 28, "Scatterv",
           MPI_Scatterv(out, rank == 1 ? counts : nullptr, places, at_root, in, counts[rank],
                        MPI_INT, 1, WORLD));
    EACH_SENDS(24, MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_INT, WORLD));
    EACH_SENDS(28, MPI_Alltoallv(out, counts, places, MPI_INT, in, own, places, MPI_INT, WORLD));
    EXPECT(
        3, 3 * 24, "Alltoallv in place",
        MPI_Alltoallv(MPI_IN_PLACE, nullptr, nullptr, NO_TYPE, in, same, places, MPI_INT, WORLD));
    EACH_SENDS(1 + 8 + 32,
               MPI_Alltoallw(out, counts, places, types, in, own, places, own_types, WORLD));
#if MPI_VERSION >= 4
    EACH_SENDS(24, MPI_Allreduce_c(out, in, 3, MPI_DOUBLE, MPI_SUM, WORLD));
    EACH_SENDS(28, MPI_Reduce_scatter_c(out, in, (MPI_Count[3]){1, 2, 4}, MPI_INT, MPI_SUM, WORLD));
    EACH_SENDS(0, MPI_Allreduce_init(out, in, 3, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request));
    EXPECT(6, 3 * 12, "Start", WAITED(MPI_Start(&request)));
    MPI_Request_free(&request);
#endif
}

static void other_communicators(void)
{
    MPI_Comm ring, graph, directed, side, across;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){1}, 0, &ring);
    MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &graph);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, counts, 1, &next, counts, MPI_INFO_NULL, 0,
                                   &directed);
    EACH_SENDS(12, MPI_Neighbor_allgather(out, 3, MPI_INT, in, 3, MPI_INT, ring));
    EACH_SENDS(2 * 12, MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, ring));
    EXPECT(3, 4 * 12, "on a graph", MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, graph));
    EACH_SENDS(4, MPI_Neighbor_alltoallv(out, counts, places, MPI_INT, in, counts, places, MPI_INT,
                                         directed));

    /* Ranks 0 and 1 face rank 2, and rank 0 is the root. */
    MPI_Comm_split(WORLD, rank / 2, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 2 ? 0 : 2, 0, &across);
    int root = (int[]){MPI_ROOT, MPI_PROC_NULL, 0}[rank];
    EXPECT(3, 20, "Bcast across", MPI_Bcast(out, 5, MPI_INT, root, across));
    EXPECT(3, 20, "Reduce across", MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, root, across));
    EXPECT(3, 4 * 8, "Alltoall across", MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_INT, across));
}

static void windows_and_files(void)
{
    MPI_Win window;
    long *memory, one = 1, got[8];
    MPI_Win_allocate(512, 8, MPI_INFO_NULL, WORLD, &memory, &window);
    EACH_SENDS(0, MPI_Win_fence(0, window));
    EACH_SENDS(32, MPI_Put(out, 4, MPI_LONG, next, 0, 4, MPI_LONG, window));
    EACH_SENDS(0, MPI_Get(in, 4, MPI_LONG, next, 4, 4, MPI_LONG, window));
    EACH_SENDS(16, MPI_Accumulate(out, 2, MPI_LONG, next, 8, 2, MPI_LONG, MPI_SUM, window));
    EACH_SENDS(8, MPI_Fetch_and_op(&one, got, MPI_LONG, next, 10, MPI_SUM, window));
    EACH_SENDS(0, MPI_Get_accumulate(out, 1, MPI_LONG, got + 1, 1, MPI_LONG, next, 11, 1, MPI_LONG,
                                     MPI_NO_OP, window));
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    /* MPI-IO makes many MPI calls of its own. The offset needs all 64 bits. */
    MPI_File file;
    MPI_Offset far = (MPI_Offset)5 << 32, position;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR;
    EACH_SENDS(0, MPI_File_open(WORLD, "data", mode, MPI_INFO_NULL, &file));
    EACH_SENDS(0, MPI_File_write_at_all(file, 8 * rank, out, 2, MPI_INT, MPI_STATUS_IGNORE));
    EACH_SENDS(0, MPI_File_seek(file, far, MPI_SEEK_SET));
    MPI_File_get_position(file, &position);
    CHECK_EQUAL(position, far);
    EACH_SENDS(0, MPI_File_close(&file));
}

int main(void)
{
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % 3;
    previous = (rank + 2) % 3;
    point_to_point();
    collectives();
    other_communicators();
    windows_and_files();
    return MPI_Finalize();
}
