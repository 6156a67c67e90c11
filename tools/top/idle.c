#include "tools/top/idle.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

double tmk_idle_resolution(void) { return 1.0 / (double)sysconf(_SC_CLK_TCK); }

void tmk_idle_each(tmk_idle_fn *each, void *context)
{
    enum { NUMBER, IDLE = 4, WAITING_FOR_IO, FIELDS };
    char line[512];
    FILE *file = fopen("/proc/stat", "re");
    if (!file)
        return;
    while (fgets(line, sizeof line, file) && !strncmp(line, "cpu", 3)) {
        unsigned long long fields[FIELDS];
        char *at = line + 3;
        if (!isdigit((unsigned char)*at))
            continue;
        for (int i = 0; i < FIELDS; i++)
            fields[i] = strtoull(at, &at, 10);
        each(context, (int)fields[NUMBER],
             (double)(fields[IDLE] + fields[WAITING_FOR_IO]) * tmk_idle_resolution());
    }
    fclose(file);
}
