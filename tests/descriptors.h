/* For tests that look for leaked descriptors. */
#ifndef TMK_TESTS_DESCRIPTORS_H
#define TMK_TESTS_DESCRIPTORS_H

#include "tests/check.h"

#include <dirent.h>

static inline int open_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

#endif
