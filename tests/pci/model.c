/* How the registers behave, after the uncore performance monitoring manuals for the Xeon E5
 * (327043) and E5 v2 (329468). Events are from Intel's perfmon lists; the file's behaviour is that
 * of Linux's drivers/pci/pci-sysfs.c. */
#include "tests/pci/model.h"

#include "tests/check.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EN = 1 << 22, RST = 1 << 17, RST_CTRL = 1, RST_CTRS = 2, FRZ = 1 << 8, FRZ_EN = 1 << 16 };

unsigned model_writes_to_live;

static bool has(unsigned umask, unsigned bits) { return (umask & bits) == bits; }

/* What a counter adds for one occurrence of the signal. */
static unsigned increment(const struct model_box *box, int n, enum model_signal signal)
{
    uint64_t control = box->now.control[n];
    unsigned event = (control & 0xff) | (control >> 13 & 0x100);
    unsigned umask = (control >> 8 & 0xff) | (unsigned)(control >> 32) << 8;
    bool reads = signal == LINE_READ, writes = signal == LINE_WRITTEN, clock = signal == CLOCK;
    if (n == MODEL_FIXED)
        return clock;
    switch (box->unit) {
    case IMC:
        return event == 0x04 ? (reads && has(umask, 0x03)) || (writes && has(umask, 0x0c))
                             : event == 0x00 && clock;
    case HA:
        return (event == 0x00 && clock) || (event == 0x1a && writes && has(umask, 0x0f)) ||
               (event == 0x17 && reads && has(umask, 0x01) && box->cpu != SANDY);
    case M2M:
        return (event == 0x00 && clock) ||
               (event == 0x37 && reads && has(umask, box->cpu == ICELAKE ? 0x704 : 0x04)) ||
               (event == 0x38 && writes && has(umask, box->cpu == ICELAKE ? 0x1c10 : 0x10));
    case QPI: /* a line is eight data flits */
        return event == 0x00 && has(umask, 0x02) && signal == LINE_SENT ? 8
                                                                        : event == 0x14 && clock;
    case UPI: /* and here nine */
        return event == 0x02 && has(umask, 0x0f) && signal == LINE_SENT ? 9
                                                                        : event == 0x01 && clock;
    default: /* the ring's agents; only counter 0 is wired to their queues */
        return (event == 0x01 && clock) || (event == 0x13 && signal == QUEUED && n == 0);
    }
}

void model_pulse(struct model_box *box, enum model_signal signal, uint64_t times)
{
    if (box->unclocked || box->now.frozen)
        return;
    for (int n = 0; n <= MODEL_FIXED; n++) {
        uint64_t step = box->now.control[n] & EN ? times * increment(box, n, signal) : 0;
        if (step) /* a reader's clock pulse must not undo traffic from another process */
            box->now.count[n] = (box->now.count[n] + step) % ((uint64_t)1 << box->bits);
    }
}

/* The 64-bit register that holds the offset, and which of its halves that is. */
static uint64_t *decode(struct model_box *box, unsigned offset, bool *is_control, unsigned *shift)
{
    for (unsigned n = 0; n <= MODEL_FIXED; n++) {
        bool fixed = n == MODEL_FIXED;
        if (fixed ? box->unit != IMC : n >= box->counters)
            continue;
        unsigned control = offset - (fixed ? 0xf0 : box->control_at + n * box->control_step);
        unsigned counter = offset - (fixed ? 0xd0 : box->counter_at + n * 8);
        *is_control = control < box->control_step;
        *shift = 8 * (*is_control ? control : counter);
        if (*is_control || counter < 8)
            return *is_control ? &box->now.control[n] : &box->now.count[n];
    }
    FAIL("%s has no monitoring register at %#x", box->address, offset);
}

static uint32_t load(struct model_box *box, unsigned offset)
{
    if (box->unit == UBOX && (offset == box->node_at || offset == box->node_map_at))
        return offset == box->node_at ? box->node : box->node_map;
    if (box->counters && offset == box->box_control_at)
        return box->now.box_control;
    bool is_control;
    unsigned shift;
    const uint64_t *word = decode(box, offset, &is_control, &shift);
    return (uint32_t)(*word >> shift);
}

static void store_box_control(struct model_box *box, uint32_t value)
{
    uint32_t allowed = FRZ | FRZ_EN | (box->cpu == SANDY ? 0 : 1 << 17) |
                       (box->cpu == SANDY && box->unit == IMC ? 0 : RST_CTRL | RST_CTRS);
    if (value & ~allowed)
        FAIL("%s: %#x sets reserved bits of the box control", box->address, value);
    if (value & RST_CTRL)
        memset(box->now.control, 0, sizeof box->now.control);
    if (value & RST_CTRS)
        memset(box->now.count, 0, sizeof box->now.count);
    box->now.frozen = (value & FRZ) && (box->cpu != SANDY || (value & FRZ_EN));
    box->now.box_control = value & (3 << 16); /* the rest is write-only */
}

static void store(struct model_box *box, unsigned offset, uint32_t value)
{
    if (box->counters && offset == box->box_control_at) {
        store_box_control(box, value);
        return;
    }
    bool is_control;
    unsigned shift;
    uint64_t *word = decode(box, offset, &is_control, &shift);
    if (is_control && shift == 0 && (value & RST)) {
        box->now.count[word - box->now.control] = 0;
        value &= ~(uint32_t)RST;
    }
    *word = (*word & ~((uint64_t)UINT32_MAX << shift)) | (uint64_t)value << shift;
    if (!is_control)
        *word %= (uint64_t)1 << box->bits;
}

static bool is_modelled(int fd)
{
    struct stat status;
    uint32_t magic = 0;
    return fstat(fd, &status) == 0 && status.st_size == sizeof(struct model_box) &&
           syscall(SYS_pread64, fd, &magic, sizeof magic, 0L) > 0 && magic == MODEL_MAGIC;
}

/* The kernel makes one bus access for each 32 bits, lowest first. */
static ssize_t access_box(struct model_box *box, char *bytes, size_t size, off_t offset, bool write)
{
    CHECK(size % 4 == 0 && offset % 4 == 0);
    if (write && box->locked_down)
        return errno = EPERM, -1;
    size_t done = 0;
    for (; done < size && offset + done < box->size; done += 4) {
        uint32_t value = UINT32_MAX;
        if (write) {
            box->writes++;
            memcpy(&value, bytes + done, 4);
            if (!box->all_ones && !box->deaf)
                store(box, offset + done, value);
        } else {
            if (!box->all_ones)
                value = load(box, offset + done);
            memcpy(bytes + done, &value, 4);
        }
        model_pulse(box, CLOCK, 700);
        model_pulse(box, LINE_READ, box->drip);
    }
    return (ssize_t)done;
}

static ssize_t access_file(int fd, void *bytes, size_t size, off_t offset, bool write)
{
    if (!is_modelled(fd))
        return syscall(write ? SYS_pwrite64 : SYS_pread64, fd, bytes, size, offset);
    if (write && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return errno = EBADF, -1;
    if (write && model_writes_to_live && --model_writes_to_live == 0)
        raise(SIGKILL);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    int own = open(path, O_RDWR | O_CLOEXEC);
    if (own < 0) /* without privilege, the file ends after the standard header */
        return 0;
    struct model_box *box = mmap(nullptr, sizeof *box, PROT_READ | PROT_WRITE, MAP_SHARED, own, 0);
    CHECK(box != MAP_FAILED && flock(own, LOCK_EX) == 0);
    ssize_t done = access_box(box, bytes, size, offset, write);
    munmap(box, sizeof *box);
    close(own);
    return done;
}

[[gnu::visibility("default")]] ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    return access_file(fd, bytes, size, offset, false);
}

[[gnu::visibility("default")]] ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    return access_file(fd, (void *)bytes, size, offset, true);
}
