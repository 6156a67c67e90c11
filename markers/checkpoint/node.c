#include "markers/checkpoint/node.h"

#include "component/clock.h"
#include "component/descriptors.h"
#include "component/node_memory.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_RANKS = 4096, LARGE_JOB = 4096, LOCK_PATIENCE_S = 5, ANSWER_PATIENCE_NS = 500000000 };

/* A place in the store, a file in memory that grows with the snapshots. */
struct extent {
    uint64_t offset, capacity, size;
};

struct slot {
    _Atomic bool deaf;
    _Atomic uint32_t answered; /* the last round */
    int current;               /* a rank killed in mid-deposit still has its other copy */
    struct extent copies[2];
};

struct tmk_node_pool {
    struct tmk_node_state state;
    _Atomic uint32_t bell, round;
    pthread_mutex_t pen, lock;
    _Atomic int depositors;
    _Atomic uint64_t deposits;
    uint64_t deposits_written;
    /* The lock guards these, and the slots' copies. */
    uint64_t store_size;
    _Atomic int first_rank;
    char folder[PATH_MAX];
    struct slot slots[];
};

static void prepare_pool(struct tmk_node_pool *pool)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&pool->pen, &attributes);
    pthread_mutex_init(&pool->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    pool->first_rank = INT_MAX;
}

static void prepare_memory(void *, struct tmk_node_memory *memory)
{
    prepare_pool(memory->bytes);
    memory->descriptors = malloc(sizeof(int));
    int store = memory->descriptors ? memfd_create("tallymark", MFD_CLOEXEC) : -1;
    if (store >= 0 && tmk_descriptor_keep(store, (char[TMK_REASON_SIZE]){}))
        memory->descriptors[memory->descriptor_count++] = store;
}

static bool join_pool(struct tmk_node_member *node)
{
    size_t size = sizeof(struct tmk_node_pool) + MOST_RANKS * sizeof(struct slot);
    node->memory = tmk_node_memory_join("checkpoints", size, prepare_memory, nullptr);
    if (node->memory && node->memory->descriptor_count) {
        node->pool = node->memory->bytes;
        node->slot = node->pool->state.arrivals++;
        if (node->slot < MOST_RANKS)
            return true;
        node->pool->state.arrivals--;
    }
    tmk_node_memory_leave(node->memory);
    *node = (struct tmk_node_member){};
    return false;
}

bool tmk_node_open(struct tmk_node_member *node, bool shared)
{
    *node = (struct tmk_node_member){};
    if (!shared || !join_pool(node)) {
        node->pool = calloc(1, sizeof(struct tmk_node_pool) + sizeof(struct slot));
        if (!node->pool)
            return false;
        prepare_pool(node->pool);
        node->pool->state.arrivals = 1;
    }
    node->state = &node->pool->state;
    return true;
}

void tmk_node_close(struct tmk_node_member *node)
{
    if (node->memory)
        tmk_node_memory_leave(node->memory);
    else
        free(node->pool);
    free(node->own);
    *node = (struct tmk_node_member){};
}

static bool take(pthread_mutex_t *mutex)
{
    struct timespec deadline = tmk_deadline_in(LOCK_PATIENCE_S);
    int error = pthread_mutex_timedlock(mutex, &deadline);
    return !error || (error == EOWNERDEAD && !pthread_mutex_consistent(mutex));
}

bool tmk_node_take_pen(struct tmk_node_member *node) { return take(&node->pool->pen); }

void tmk_node_drop_pen(struct tmk_node_member *node) { pthread_mutex_unlock(&node->pool->pen); }

static struct slot *own_slot(const struct tmk_node_member *node)
{
    return &node->pool->slots[node->slot];
}

static int slot_count(const struct tmk_node_member *node)
{
    int arrivals = node->state->arrivals;
    return arrivals < MOST_RANKS ? arrivals : MOST_RANKS;
}

/* -1 once the program has closed it, when its number may be one of the program's files. */
static int store_of(const struct tmk_node_member *node)
{
    return node->memory && tmk_node_memory_intact(node->memory) ? node->memory->descriptors[0] : -1;
}

void tmk_node_enrol(struct tmk_node_member *node, int rank, const char *folder)
{
    struct tmk_node_pool *pool = node->pool;
    if (!take(&pool->lock))
        return;
    if (rank < pool->first_rank) {
        pool->first_rank = rank;
        snprintf(pool->folder, sizeof pool->folder, "%s", folder);
    }
    pthread_mutex_unlock(&pool->lock);
}

int tmk_node_first_rank(const struct tmk_node_member *node) { return node->pool->first_rank; }

void tmk_node_listen(struct tmk_node_member *node, bool listening)
{
    own_slot(node)->deaf = !listening;
}

static void store(struct tmk_node_member *node, const void *bytes, size_t size)
{
    struct slot *slot = own_slot(node);
    struct extent *copy = &slot->copies[!slot->current];
    if (size > copy->capacity) {
        *copy = (struct extent){.offset = node->pool->store_size, .capacity = 2 * size};
        node->pool->store_size += copy->capacity;
    }
    if (tmk_checkpoint_put(store_of(node), bytes, size, copy->offset) == 0) {
        copy->size = size;
        atomic_signal_fence(memory_order_seq_cst);
        slot->current = !slot->current;
    }
}

void tmk_node_deposit(struct tmk_node_member *node, const struct tmk_profile *profile)
{
    size_t size = 0;
    void *bytes = profile ? tmk_profile_pack(profile, &size) : nullptr;
    if (bytes && take(&node->pool->lock)) {
        if (node->memory) {
            store(node, bytes, size);
        } else {
            void *older = node->own;
            node->own = bytes;
            node->own_size = size;
            bytes = older;
        }
        node->pool->deposits++;
        node->pool->depositors += !node->has_deposited;
        node->has_deposited = true;
        pthread_mutex_unlock(&node->pool->lock);
    }
    free(bytes);
    own_slot(node)->answered = node->pool->round;
}

static void wake(const struct tmk_node_member *node, uint32_t sleepers)
{
    node->pool->bell++;
    syscall(SYS_futex, &node->pool->bell, FUTEX_WAKE_BITSET, INT_MAX, nullptr, nullptr, sleepers);
}

static uint32_t own_bit(const struct tmk_node_member *node)
{
    return UINT32_C(1) << node->slot % 32;
}

bool tmk_node_lacks_deposits(const struct tmk_node_member *node)
{
    return node->pool->depositors < node->state->arrivals;
}

void tmk_node_ring(struct tmk_node_member *node)
{
    node->pool->round++;
    wake(node, FUTEX_BITSET_MATCH_ANY);
}

void tmk_node_nudge(const struct tmk_node_member *node) { wake(node, own_bit(node)); }

uint32_t tmk_node_bell(const struct tmk_node_member *node) { return node->pool->bell; }

void tmk_node_sleep(const struct tmk_node_member *node, uint32_t bell, uint64_t deadline_ns)
{
    struct timespec deadline = tmk_timespec_of(deadline_ns);
    syscall(SYS_futex, &node->pool->bell, FUTEX_WAIT_BITSET, bell, &deadline, nullptr,
            own_bit(node));
}

bool tmk_node_owes_answer(const struct tmk_node_member *node)
{
    return own_slot(node)->answered != node->pool->round;
}

void tmk_node_await_answers(const struct tmk_node_member *node)
{
    uint32_t round = node->pool->round;
    uint64_t deadline = tmk_monotonic_ns() + ANSWER_PATIENCE_NS;
    long pause_ns = 1000000;
    for (int i = 0; i < slot_count(node); i++) {
        const struct slot *slot = &node->pool->slots[i];
        while (i != node->slot && !slot->deaf && slot->answered < round &&
               tmk_monotonic_ns() < deadline) {
            nanosleep(&(struct timespec){0, pause_ns}, nullptr);
            pause_ns *= pause_ns < ANSWER_PATIENCE_NS / 16 ? 2 : 1;
        }
    }
}

static void put_part(struct tmk_buffer *payload, const void *bytes, size_t size)
{
    tmk_put_varint(payload, size);
    tmk_put_bytes(payload, bytes, size);
}

static bool put_stored_part(struct tmk_buffer *payload, int store, const struct extent *copy)
{
    size_t before = payload->size;
    tmk_put_varint(payload, copy->size);
    bool read = copy->size && tmk_buffer_room(payload, copy->size) &&
                pread(store, payload->bytes + payload->size, copy->size, (off_t)copy->offset) ==
                    (ssize_t)copy->size;
    payload->size = read ? payload->size + copy->size : before;
    return read;
}

/* Makes a file's payload of the deposits, and returns how many there are. */
static int withdraw(struct tmk_node_member *node, struct tmk_buffer *payload)
{
    if (!take(&node->pool->lock))
        return 0;
    int ranks = node->own != nullptr;
    if (node->own)
        put_part(payload, node->own, node->own_size);
    for (int i = 0, store = store_of(node); store >= 0 && i < slot_count(node); i++) {
        const struct slot *slot = &node->pool->slots[i];
        ranks += put_stored_part(payload, store, &slot->copies[slot->current]);
    }
    pthread_mutex_unlock(&node->pool->lock);
    return payload->failed ? 0 : ranks;
}

struct tmk_profile *tmk_node_collect(struct tmk_node_member *node)
{
    char ignored[TMK_ERROR_SIZE];
    struct tmk_buffer payload = {};
    struct tmk_profile *merged = withdraw(node, &payload)
                                     ? tmk_checkpoint_unpack(payload.bytes, payload.size, ignored)
                                     : nullptr;
    free(payload.bytes);
    return merged;
}

/* Merging costs several times more than copying, but spares a large job's file system. */
static void condense(struct tmk_buffer *payload)
{
    char ignored[TMK_ERROR_SIZE];
    size_t size;
    struct tmk_profile *merged = tmk_checkpoint_unpack(payload->bytes, payload->size, ignored);
    void *bytes = merged ? tmk_profile_pack(merged, &size) : nullptr;
    if (bytes) {
        payload->size = 0;
        put_part(payload, bytes, size);
    }
    free(bytes);
    tmk_profile_free(merged);
}

int tmk_node_write(struct tmk_node_member *node, const struct tmk_checkpoint_header *job)
{
    struct tmk_node_pool *pool = node->pool;
    uint64_t deposits = pool->deposits;
    if (node->state->closed || deposits == pool->deposits_written)
        return 0;
    char folder[PATH_MAX];
    if (!take(&pool->lock))
        return ETIMEDOUT;
    struct tmk_checkpoint_name name = {.job = job->job, .first_rank = pool->first_rank};
    snprintf(folder, sizeof folder, "%s", pool->folder);
    pthread_mutex_unlock(&pool->lock);
    if (!*folder)
        return ENOTDIR;

    struct tmk_buffer payload = {};
    name.ranks = withdraw(node, &payload);
    if (name.ranks > 1 && job->job_size > LARGE_JOB)
        condense(&payload);
    int error = name.ranks && !payload.failed
                    ? tmk_checkpoint_write(&node->state->file, folder, name, job, &payload)
                    : ENOMEM;
    free(payload.bytes);
    if (!error)
        pool->deposits_written = deposits;
    return error;
}
