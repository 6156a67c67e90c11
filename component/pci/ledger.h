/* Lends out the counters of PCI boxes, and puts back what was there.
 *
 * The hardware has no notion of an owner. So each counter that tallymark programs is first written
 * down, with its earlier contents, in a file that lasts until reboot; whoever uses the counter
 * holds a lock on its entry. An enabled counter with no entry is another program's. An entry with
 * no lock was left by a killed job. Counters are never frozen or reset, so any number of jobs can
 * share one that counts the same event. */
#ifndef TMK_PCI_LEDGER_H
#define TMK_PCI_LEDGER_H

#include "component/pci/functions.h"

enum {
    TMK_PCI_FOREIGN = EBUSY, /* another program has enabled a counter of the box */
    TMK_PCI_FULL = EUSERS,   /* each counter that suits the event counts another one */
    TMK_PCI_DEAF = ENODEV,   /* the box does not keep what is written to it */
    TMK_PCI_STUCK = EDEADLK, /* a stopped process is in the middle of changing the box */
};

struct tmk_pci_box {
    const struct tmk_pci_generation *generation;
    const struct tmk_pci_kind *kind;
    int fd, lease;
};

/* Where a lent counter is, and what its control register holds. */
struct tmk_pci_loan {
    uint16_t control, counter;
    uint32_t setting;
};

/* Returns 0 or an error number; either way the caller closes the box. */
int tmk_pci_box_open(struct tmk_pci_box *box, const struct tmk_pci_generation *generation,
                     const struct tmk_pci_function *function);
void tmk_pci_box_close(const struct tmk_pci_box *box);

/* Starts counting `config`, or joins those who do. One loan at a time for each opened box; it
 * lasts while any copy of `lease` is open. Returns 0 or an error number. */
int tmk_pci_borrow(const struct tmk_pci_box *box, uint64_t config, struct tmk_pci_loan *loan);

/* Ends the loan, if any, and restores every counter of the box that nobody holds. */
int tmk_pci_give_back(const struct tmk_pci_box *box);

/* Fails with TMK_PCI_FOREIGN once someone has reprogrammed the counter. Async-signal-safe. */
int tmk_pci_read_loan(int fd, const struct tmk_pci_loan *loan, unsigned width, uint64_t *count);

#endif
