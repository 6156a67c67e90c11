/* Usage: memory CALLS [METRIC]. The memory that regions take, and that calls do not. The metric
 * must be among those that are measured. */
#include "tests/check.h"

#include <pthread.h>
#include <tallymark.h>
#include <unistd.h>

enum { REGIONS = 100000 };

static long resident_bytes(void)
{
    char line[128];
    long kilobytes = 0;
    FILE *usage = fopen("/proc/self/smaps_rollup", "r");
    CHECK(usage);
    while (fgets(line, sizeof line, usage))
        if (!strncmp(line, "Anonymous:", 10))
            kilobytes = strtol(line + 10, nullptr, 10);
    fclose(usage);
    return 1024 * kilobytes;
}

static void *meet_regions(void *label)
{
    char name[32];
    long before = resident_bytes();
    for (int i = 0; i < REGIONS; i++) {
        snprintf(name, sizeof name, "region_%05d", i);
        tallymark_begin(name);
        tallymark_end(name);
    }
    printf("  %-46s %9ld bytes (target: 512)\n", (const char *)label,
           (resident_bytes() - before) / REGIONS);
    fflush(stdout);
    return nullptr;
}

static void *meet_and_quit(void *label)
{
    meet_regions(label);
    _exit(0);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2);
    long calls = strtol(argv[1], nullptr, 10), before = 0;
    for (long call = -2; call < calls; call += 2) {
        before = call ? before : resident_bytes();
        tallymark_begin("flat");
        tallymark_end("flat");
    }
    double value;
    if (argc > 2 && tallymark_read_metric("flat", argv[2], &value))
        SKIP("the metric is not measured here");
    if (calls)
        printf("  growth over %ld calls: %ld bytes\n", calls, resident_bytes() - before);
    meet_regions("a region, on the first thread to meet it");
    pthread_t thread;
    CHECK(pthread_create(&thread, nullptr, meet_and_quit, "a region, on each further thread") == 0);
    return pthread_join(thread, nullptr);
}
