#include "component/sampling/ring.h"

#include "component/descriptors.h"
#include "component/perf/open.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* A user may lock 516 KiB for each CPU. Page faults fill a ring a thousand times faster than a
 * clock does. */
enum { CLOCK_RING_SIZE = 64 << 10, ADDRESS_RING_SIZE = 256 << 10, SMALLEST_RING_SIZE = 16 << 10 };

/* Newer than the headers of some systems. */
enum { FORMAT_LOST = 1 << 4 };

static size_t words_per_sample(const struct tmk_recipe *recipe)
{
    return 1 + (size_t)__builtin_popcountll(recipe->sample_type);
}

static int open_event(struct perf_event_attr attr, int leader, char reason[TMK_REASON_SIZE])
{
    attr.read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | FORMAT_LOST;
    attr.disabled = leader < 0;
    int fd = tmk_perf_open(&attr, 0, -1, leader, reason);
    if (fd >= 0 || errno != EINVAL)
        return fd;
    attr.read_format &= ~(uint64_t)FORMAT_LOST; /* before Linux 6.0 */
    return tmk_perf_open(&attr, 0, -1, leader, reason);
}

/* Takes a smaller ring when the user's share of locked memory runs low. */
static bool map_ring(struct tmk_ring *ring, int fd, size_t size, char reason[TMK_REASON_SIZE])
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    for (; size >= page_size && size >= SMALLEST_RING_SIZE; size /= 2) {
        char *start = mmap(nullptr, page_size + size, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_POPULATE, fd, 0);
        if (start == MAP_FAILED)
            continue;
        ring->page = (struct perf_event_mmap_page *)start;
        ring->words = (const uint64_t *)(start + page_size);
        ring->size = size;
        ring->wake_fd = fd;
        return true;
    }
    return tmk_refuse(reason,
                      "there is no locked memory left for a ring buffer; raise `ulimit -l`, "
                      "or ask an administrator to raise kernel.perf_event_mlock_kb");
}

/* A program may close every descriptor and reuse the numbers. Sampling goes on in the mapping. */
static bool is_still_ours(const struct tmk_ring *ring, size_t index)
{
    uint64_t id;
    return ioctl(ring->fds[index], PERF_EVENT_IOC_ID, &id) == 0 && id == ring->ids[index];
}

static bool attach(struct tmk_ring *ring, size_t index, char reason[TMK_REASON_SIZE])
{
    const struct perf_event_attr *events = ring->recipe->events;
    struct perf_event_attr attr = events[index];
    size_t size =
        ring->recipe->sample_type & PERF_SAMPLE_ADDR ? ADDRESS_RING_SIZE : CLOCK_RING_SIZE;
    attr.watermark = 1;
    attr.wakeup_watermark = size / 4;
    int leader = index > 0 && !events[index - 1].sample_period ? ring->fds[index - 1] : -1;
    int fd = ring->fds[index] = open_event(attr, leader, reason);
    if (fd < 0)
        return false;
    ioctl(fd, PERF_EVENT_IOC_ID, &ring->ids[index]);
    if (!attr.sample_period)
        return true;
    if (!ring->page && !map_ring(ring, fd, size, reason))
        return false;
    if ((fd != ring->wake_fd && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->wake_fd)) ||
        ioctl(leader < 0 ? fd : leader, PERF_EVENT_IOC_ENABLE, 0))
        return tmk_refuse(reason, "the kernel would not start the event");
    return true;
}

bool tmk_ring_open(struct tmk_ring *ring, const struct tmk_recipe *recipe,
                   char reason[TMK_REASON_SIZE])
{
    *ring = (struct tmk_ring){.recipe = recipe};
    for (size_t i = 0; i < recipe->event_count; i++)
        ring->fds[i] = -1;
    for (size_t i = 0; i < recipe->event_count; i++)
        if (!attach(ring, i, reason)) {
            tmk_ring_close(ring, false);
            return false;
        }
    return true;
}

void tmk_ring_close(struct tmk_ring *ring, bool forked)
{
    if (!forked)
        tmk_perf_unmap(ring->page, ring->size / (size_t)sysconf(_SC_PAGESIZE));
    for (size_t i = 0; i < ring->recipe->event_count; i++)
        if (is_still_ours(ring, i))
            tmk_descriptor_close(ring->fds[i]);
}

size_t tmk_ring_capacity(const struct tmk_ring *ring)
{
    return ring->size / (words_per_sample(ring->recipe) * sizeof *ring->words);
}

/* The older field is the exact one where it is set; only the newer one knows L4 and far memory. */
static const char *level_of(uint64_t source)
{
    enum { NUMBER_SHIFT = 33, REMOTE_SHIFT = 37 };
    static const struct {
        unsigned bits;
        const char *name;
    } levels[] = {{PERF_MEM_LVL_L1, "L1"},
                  {PERF_MEM_LVL_LFB, "fill buffer"},
                  {PERF_MEM_LVL_L2, "L2"},
                  {PERF_MEM_LVL_L3, "L3"},
                  {PERF_MEM_LVL_LOC_RAM, "DRAM"},
                  {PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2, "remote DRAM"},
                  {PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2, "remote cache"},
                  {PERF_MEM_LVL_IO, "I/O"},
                  {PERF_MEM_LVL_UNC, "uncached"}};
    static const char *const by_number[16][2] = {
        [0x1] = {"L1", "remote cache"},          [0x2] = {"L2", "remote cache"},
        [0x3] = {"L3", "remote cache"},          [0x4] = {"L4", "remote cache"},
        [0x5] = {"fill buffer", "remote cache"}, [0x6] = {"memory-side cache", "remote cache"},
        [0x9] = {"CXL", "remote CXL"},           [0xb] = {"a cache", "remote cache"},
        [0xc] = {"fill buffer", "remote cache"}, [0xd] = {"DRAM", "remote DRAM"},
        [0xe] = {"PMEM", "remote PMEM"}};
    unsigned bits = (unsigned)(source >> PERF_MEM_LVL_SHIFT);
    if (bits & PERF_MEM_LVL_MISS)
        return bits & PERF_MEM_LVL_L1 ? "beyond L1" : "beyond L3";
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++)
        if (bits & levels[i].bits)
            return levels[i].name;
    return by_number[source >> NUMBER_SHIFT & 0xf][source >> REMOTE_SHIFT & 1];
}

/* Records wrap around the ring's end between any two words. */
static uint64_t take_word(const struct tmk_ring *ring, uint64_t *position)
{
    uint64_t word = ring->words[(*position & (ring->size - 1)) / sizeof word];
    *position += sizeof word;
    return word;
}

static bool decode(struct tmk_ring *ring, uint64_t at, unsigned misc, struct tmk_sample *sample)
{
    uint64_t fields = ring->recipe->sample_type;
    sample->in_kernel = (misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    sample->instruction = take_word(ring, &at);
    sample->address = fields & PERF_SAMPLE_ADDR ? take_word(ring, &at) : 0;
    sample->latency = fields & PERF_SAMPLE_WEIGHT ? (uint32_t)take_word(ring, &at) : 0;
    uint64_t source = fields & PERF_SAMPLE_DATA_SRC ? take_word(ring, &at) : 0;
    sample->level = level_of(source);
    if (!ring->recipe->picks_slow_loads)
        return true;
    bool is_load = source & PERF_MEM_OP_LOAD;
    ring->saw_operations = true;
    ring->saw_loads |= is_load;
    return is_load && !sample->in_kernel && sample->latency >= TMK_SLOW_LOAD_CYCLES;
}

bool tmk_ring_next(struct tmk_ring *ring, uint64_t head, struct tmk_sample *sample)
{
    bool found = false;
    for (uint64_t tail = ring->page->data_tail; !found && tail < head;) {
        uint64_t at = tail;
        union {
            uint64_t word;
            struct perf_event_header header;
        } first = {take_word(ring, &at)};
        if (first.header.type == PERF_RECORD_SAMPLE) {
            found = decode(ring, at, first.header.misc, sample);
        } else if (first.header.type == PERF_RECORD_LOST) {
            take_word(ring, &at); /* the event's id */
            ring->lost += take_word(ring, &at);
        } else if (first.header.type == PERF_RECORD_LOST_SAMPLES) {
            ring->dropped += take_word(ring, &at);
        } else if (first.header.type == PERF_RECORD_THROTTLE) {
            ring->throttled = true;
        }
        tail = first.header.size ? tail + first.header.size : head;
        __atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
    }
    return found;
}

/* The kernel writes a record of a loss only with the next sample, so ask the events too. Those of
 * the kinds of core are enabled together and run in turn. */
void tmk_ring_add_gaps(const struct tmk_ring *ring, struct tmk_ring_gaps *gaps)
{
    uint64_t lost = 0, enabled_ns = 0;
    for (size_t i = 0; i < ring->recipe->event_count; i++) {
        struct {
            uint64_t count, enabled_ns, running_ns, lost;
        } state = {};
        if (!ring->recipe->events[i].sample_period || !is_still_ours(ring, i) ||
            read(ring->fds[i], &state, sizeof state) < 0)
            continue;
        lost += state.lost;
        enabled_ns = state.enabled_ns;
        gaps->running_ns += state.running_ns;
    }
    gaps->lost += (lost > ring->lost ? lost : ring->lost) + ring->dropped;
    gaps->enabled_ns += enabled_ns;
    gaps->throttled |= ring->throttled;
    gaps->saw_operations |= ring->saw_operations;
    gaps->saw_loads |= ring->saw_loads;
}
