#include "component/pci/ledger.h"

#include "component/clock.h"
#include "component/descriptors.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LEDGER_FOLDER "/run/tallymark-pci"

enum {
    FIXED_SLOT = 4, /* a memory channel's clock counter follows the general ones */
    SLOTS,
    GUARD = SLOTS, /* lock on this byte of the file to change the box; on byte N to hold slot N */
    FIXED_CONTROL = 0xf0,
    FIXED_COUNTER = 0xd0,
    BOX_RESETS = 0x3,
    SELECTION = TMK_PCI_ENABLE | 0xffff, /* the bits of a control that surely read back */
    GUARD_PATIENCE_NS = 2000000000
};

/* The file of one box. */
struct entry {
    uint32_t box_control_before;
    struct slot {
        uint64_t lent, config, count_before;
        uint32_t control_before[2];
    } slots[SLOTS];
};

static int keep(int *kept, int fd)
{
    char reason[TMK_REASON_SIZE];
    if (fd < 0)
        return errno;
    if (!tmk_descriptor_keep(fd, reason))
        return EMFILE;
    *kept = fd;
    return 0;
}

int tmk_pci_box_open(struct tmk_pci_box *box, const struct tmk_pci_generation *generation,
                     const struct tmk_pci_function *function)
{
    *box = (struct tmk_pci_box){generation, function->kind, -1, -1};
    struct rlimit size; /* a write past this limit would raise SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur < sizeof(struct entry))
        return EFBIG;
    int error = keep(&box->fd, tmk_pci_open(function, O_RDWR));
    if (error)
        return error;
    if (mkdir(LEDGER_FOLDER, 0700) != 0 && errno != EEXIST)
        return errno;
    char path[sizeof LEDGER_FOLDER + TMK_PCI_ADDRESS_SIZE];
    snprintf(path, sizeof path, LEDGER_FOLDER "/%s", function->address);
    return keep(&box->lease, open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
}

void tmk_pci_box_close(const struct tmk_pci_box *box)
{
    tmk_descriptor_close(box->fd);
    tmk_descriptor_close(box->lease);
}

/* These locks belong to the open file, so they pass to other ranks with the descriptor. */
static int lock(const struct tmk_pci_box *box, short type, int first, int count)
{
    struct flock range = {.l_type = type, .l_start = first, .l_len = count};
    return fcntl(box->lease, F_OFD_SETLK, &range) == 0 ? 0 : errno;
}

static bool held_by_others(const struct tmk_pci_box *box, int slot)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = slot, .l_len = 1};
    return fcntl(box->lease, F_OFD_GETLK, &range) != 0 || range.l_type != F_UNLCK;
}

static int take_guard(const struct tmk_pci_box *box)
{
    for (uint64_t start = tmk_monotonic_ns(); tmk_monotonic_ns() - start < GUARD_PATIENCE_NS;) {
        int error = lock(box, F_WRLCK, GUARD, 1);
        if (error != EAGAIN && error != EACCES)
            return error;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, nullptr);
    }
    return TMK_PCI_STUCK;
}

static int save(const struct tmk_pci_box *box, const struct entry *entry)
{
    ssize_t written = pwrite(box->lease, entry, sizeof *entry, 0);
    return written == sizeof *entry ? 0 : written < 0 ? errno : ENOSPC;
}

static bool has_slot(const struct tmk_pci_kind *kind, int slot)
{
    return slot == FIXED_SLOT ? kind->clock == TMK_PCI_FIXED_CLOCK : slot < kind->counters;
}

static bool has_wide_controls(const struct tmk_pci_kind *kind) { return kind->config_bits >> 32; }

static bool suits(const struct tmk_pci_kind *kind, int slot, uint64_t config)
{
    if (config == TMK_PCI_FIXED_CLOCK && has_slot(kind, FIXED_SLOT))
        return slot == FIXED_SLOT;
    uint8_t event = (uint8_t)config;
    for (const struct tmk_pci_constraint *rule = kind->constraints; rule && rule->counters; rule++)
        if (event >= rule->first && event <= rule->last && slot >= rule->counters)
            return false;
    return slot < kind->counters;
}

static struct tmk_pci_loan describe(const struct tmk_pci_kind *kind, int slot, uint64_t config)
{
    const struct tmk_pci_registers *at = kind->registers;
    if (slot == FIXED_SLOT)
        return (struct tmk_pci_loan){FIXED_CONTROL, FIXED_COUNTER, TMK_PCI_ENABLE};
    return (struct tmk_pci_loan){at->control + slot * at->control_stride, at->counter + slot * 8,
                                 (uint32_t)config | TMK_PCI_ENABLE};
}

static bool holds(uint32_t control, const struct tmk_pci_loan *loan)
{
    return (control & SELECTION) == (loan->setting & SELECTION);
}

/* Sets a bit in `running` for each slot that is as tallymark left it. */
static int survey(const struct tmk_pci_box *box, const struct entry *entry, unsigned *running)
{
    for (int slot = 0; slot < SLOTS; slot++) {
        if (!has_slot(box->kind, slot))
            continue;
        struct tmk_pci_loan loan = describe(box->kind, slot, entry->slots[slot].config);
        uint32_t control;
        int error = tmk_pci_read(box->fd, loan.control, &control);
        if (error)
            return error;
        if (!(control & TMK_PCI_ENABLE))
            continue;
        /* The enable bit alone is what a job leaves that is killed inside `program`. */
        if (!entry->slots[slot].lent || !(holds(control, &loan) || control == TMK_PCI_ENABLE))
            return TMK_PCI_FOREIGN;
        *running |= 1U << slot;
    }
    return 0;
}

static int restore(const struct tmk_pci_box *box, int slot, const struct slot *before)
{
    struct tmk_pci_loan at = describe(box->kind, slot, 0);
    int error = 0;
    if (has_wide_controls(box->kind)) /* first, while the enable bit still shows work to do */
        error = tmk_pci_write(box->fd, at.control + 4, before->control_before[1]);
    if (!error)
        error = tmk_pci_write(box->fd, at.control, before->control_before[0]);
    if (!error)
        error = tmk_pci_write(box->fd, at.counter, (uint32_t)before->count_before);
    if (!error)
        error = tmk_pci_write(box->fd, at.counter + 4, (uint32_t)(before->count_before >> 32));
    return error;
}

/* Loads the entry, and clears up after loans that have ended. While another program uses the box
 * it changes nothing, and leaves that to a later job. */
static int settle(const struct tmk_pci_box *box, struct entry *entry, unsigned *running)
{
    *entry = (struct entry){};
    *running = 0;
    if (pread(box->lease, entry, sizeof *entry, 0) < 0)
        return errno;
    int error = survey(box, entry, running);
    unsigned ended = 0;
    for (int slot = 0; slot < SLOTS; slot++)
        if (entry->slots[slot].lent && !held_by_others(box, slot))
            ended |= 1U << slot;
    if (error || !ended)
        return error;
    if (*running && !(*running & ~ended))
        error = tmk_pci_write(box->fd, box->kind->registers->box_control,
                              entry->box_control_before & ~(uint32_t)BOX_RESETS);
    for (int slot = 0; slot < SLOTS && !error; slot++) {
        if (!(ended >> slot & 1))
            continue;
        if (*running >> slot & 1)
            error = restore(box, slot, &entry->slots[slot]);
        entry->slots[slot].lent = false;
    }
    *running &= ~ended;
    return error ? error : save(box, entry);
}

static int program(const struct tmk_pci_box *box, struct entry *entry, int slot, uint64_t config,
                   bool is_first)
{
    struct tmk_pci_loan at = describe(box->kind, slot, config);
    unsigned box_control = box->kind->registers->box_control;
    bool wide = has_wide_controls(box->kind);
    struct slot *record = &entry->slots[slot];
    *record = (struct slot){.lent = true, .config = config};

    int error = tmk_pci_read(box->fd, at.control, &record->control_before[0]);
    if (!error && wide)
        error = tmk_pci_read(box->fd, at.control + 4, &record->control_before[1]);
    if (!error)
        error = tmk_pci_read_counter(box->fd, at.counter, box->kind->width, &record->count_before);
    if (!error && is_first)
        error = tmk_pci_read(box->fd, box_control, &entry->box_control_before);
    if (!error)
        error = save(box, entry);

    /* Some boxes take an event only once the counter is enabled. */
    if (!error)
        error = tmk_pci_write(box->fd, at.control, TMK_PCI_ENABLE);
    if (!error && wide)
        error = tmk_pci_write(box->fd, at.control + 4, (uint32_t)(config >> 32));
    if (!error)
        error = tmk_pci_write(box->fd, at.control, at.setting);
    uint32_t control;
    if (!error)
        error = tmk_pci_read(box->fd, at.control, &control);
    if (!error && !holds(control, &at))
        error = TMK_PCI_DEAF;
    if (!error && is_first)
        error = tmk_pci_write(box->fd, box_control, box->generation->box_running);
    return error;
}

static int lend(const struct tmk_pci_box *box, uint64_t config, struct tmk_pci_loan *loan)
{
    struct entry entry;
    unsigned running;
    int error = settle(box, &entry, &running);
    if (error)
        return error;
    /* From the top: other tools start at counter 0 with the same events, and taking a box over
     * must show as a change in our controls. Constrained events need the low counters too. */
    int chosen = -1;
    for (int slot = SLOTS - 1; slot >= 0; slot--) {
        if ((running >> slot & 1) && entry.slots[slot].config == config) {
            chosen = slot;
            break;
        }
        if (chosen < 0 && !entry.slots[slot].lent && suits(box->kind, slot, config))
            chosen = slot;
    }
    if (chosen < 0)
        return TMK_PCI_FULL;
    if (!entry.slots[chosen].lent)
        error = program(box, &entry, chosen, config, !running);
    if (!error)
        error = lock(box, F_RDLCK, chosen, 1);
    if (error)
        settle(box, &entry, &running);
    *loan = describe(box->kind, chosen, config);
    return error;
}

int tmk_pci_borrow(const struct tmk_pci_box *box, uint64_t config, struct tmk_pci_loan *loan)
{
    int error = take_guard(box);
    if (error)
        return error;
    error = lend(box, config, loan);
    lock(box, F_UNLCK, GUARD, 1);
    return error;
}

int tmk_pci_give_back(const struct tmk_pci_box *box)
{
    lock(box, F_UNLCK, 0, SLOTS);
    int error = take_guard(box);
    if (error)
        return error;
    struct entry entry;
    unsigned running;
    error = settle(box, &entry, &running);
    lock(box, F_UNLCK, GUARD, 1);
    return error;
}

int tmk_pci_read_loan(int fd, const struct tmk_pci_loan *loan, unsigned width, uint64_t *count)
{
    uint32_t control;
    int error = tmk_pci_read_counter(fd, loan->counter, width, count);
    if (!error)
        error = tmk_pci_read(fd, loan->control, &control);
    return error ? error : holds(control, loan) ? 0 : TMK_PCI_FOREIGN;
}
