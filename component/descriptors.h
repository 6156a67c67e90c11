/* The share of the process's descriptors that tallymark may keep open: half of the limit, and never
 * the last eighth. Every long-lived descriptor is opened close-on-exec and passes through here. */
#ifndef TMK_DESCRIPTORS_H
#define TMK_DESCRIPTORS_H

#include "component/text.h"

/* Counts a newly opened descriptor against the budget, or closes it and gives the reason. */
bool tmk_descriptor_keep(int fd, char reason[TMK_REASON_SIZE]);
/* Closes one that was kept. Does nothing for -1. */
void tmk_descriptor_close(int fd);

/* The reason to give for EMFILE. Returns false. */
bool tmk_descriptor_shortage(char reason[TMK_REASON_SIZE]);

#endif
