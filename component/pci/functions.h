/* The PCI functions of this node that are uncore boxes, and access to their registers. */
#ifndef TMK_PCI_FUNCTIONS_H
#define TMK_PCI_FUNCTIONS_H

#include "component/pci/table.h"

#include <errno.h>

enum { TMK_PCI_ADDRESS_SIZE = 20 };

struct tmk_pci_function {
    char address[TMK_PCI_ADDRESS_SIZE]; /* "0000:7f:14.0" */
    unsigned domain, bus;
    const struct tmk_pci_kind *kind; /* null for a UBox */
    int box;                         /* the N of uncore_imc_N */
    int socket;                      /* -1 until located */
};

struct tmk_pci_node {
    const struct tmk_pci_generation *generation; /* null if nothing was found */
    struct tmk_pci_function *functions;          /* in order of address */
    size_t count;
};

/* Needs no privilege and touches no register. The caller frees `functions`. */
struct tmk_pci_node tmk_pci_scan(void);

/* Fills in the sockets from the UBoxes. Returns 0 or an error number. */
int tmk_pci_locate(struct tmk_pci_node *node);

bool tmk_pci_has_driver(const struct tmk_pci_function *function);

/* The function's configuration file, or -1 and errno. */
int tmk_pci_open(const struct tmk_pci_function *function, int access);

/* Errors of the hardware, in errno's terms. */
enum {
    TMK_PCI_SHORT = ENODATA,   /* the file ends before the register, at least for this opener */
    TMK_PCI_ALL_ONES = ENXIO,  /* nothing answers at the address */
    TMK_PCI_LOCKDOWN = ENOKEY, /* the kernel lets nobody write */
    TMK_PCI_UNPLACED = ESRCH,  /* nothing tells which socket a box is in */
};

/* These return 0 or an error number, and are async-signal-safe. */
int tmk_pci_read(int fd, unsigned offset, uint32_t *value);
int tmk_pci_write(int fd, unsigned offset, uint32_t value);
int tmk_pci_read_counter(int fd, unsigned offset, unsigned width, uint64_t *count);

#endif
