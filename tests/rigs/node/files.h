#ifndef SIM_FILES_H
#define SIM_FILES_H

#include "tests/rigs/node/machine.h"

/* Replaces /sys, /proc/cpuinfo and /proc/sys/kernel in this mount namespace, or exits. */
void sim_mount_files(const struct sim_settings *settings);

#endif
