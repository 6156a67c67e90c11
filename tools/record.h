/* Records a node's description for a bug report. */
#ifndef TMK_TOOLS_RECORD_H
#define TMK_TOOLS_RECORD_H

#include "component/text.h"

/* Makes the folder `path`, and copies into it the files of /sys and /proc that describe the PMUs,
 * the PCI devices and the CPUs. tests/uncore/replay.sh runs a command on such a recording. */
bool tmk_record_node(const char *path, char error[TMK_REASON_SIZE]);

#endif
