/* PCI boxes as taps. component/uncore/boxes.h declares the rest. */
#ifndef TMK_PCI_TAPS_H
#define TMK_PCI_TAPS_H

#include "component/uncore/boxes.h"

/* Restores every box that a killed job left counting, and that nobody uses now. */
bool tmk_pci_restore_abandoned(char reason[TMK_REASON_SIZE]);

#endif
