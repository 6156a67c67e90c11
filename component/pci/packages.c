#include "component/pci/packages.h"

#include "component/text.h"

#include <stdio.h>
#include <unistd.h>

#define CPU "/sys/devices/system/cpu/cpu%ld"

enum { MAX_SOCKETS = 256 };

int tmk_package_of_cpu(long cpu)
{
    long package;
    return tmk_read_number(&package, CPU "/topology/physical_package_id", cpu) ? (int)package : -1;
}

static bool exists(long cpu)
{
    char path[64];
    snprintf(path, sizeof path, CPU, cpu);
    return access(path, F_OK) == 0;
}

int tmk_socket_of_package(int package)
{
    int earlier[MAX_SOCKETS], count = 0;
    if (package < 0)
        return -1;
    for (long cpu = 0; count < MAX_SOCKETS && exists(cpu); cpu++) {
        int found = tmk_package_of_cpu(cpu), known = 0;
        if (found == package)
            return count;
        while (known < count && earlier[known] != found)
            known++;
        if (found >= 0 && known == count)
            earlier[count++] = found;
    }
    return package > count ? package : count;
}
