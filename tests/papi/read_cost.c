/* read_cost LIBPAPI [PEER-LIBPAPI]: task-clock and page-faults through the tallymark component of
 * the first library, and through the perf_event component of the second. */
#include "tests/bench/measure.h"
#include "tests/check.h"

#include <dlfcn.h>
#include <papi.h>

enum { TARGET = 10 };

struct papi {
    int set;
    typeof(PAPI_read) *read;
    typeof(PAPI_start) *start;
    typeof(PAPI_stop) *stop;
};

#define FUNCTION(name) ((typeof(name) *)dlsym(library, #name))

static struct papi started(const char *path, int version, const char *clock, const char *faults)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        FAIL("%s", dlerror());
    struct papi papi = {PAPI_NULL, FUNCTION(PAPI_read), FUNCTION(PAPI_start), FUNCTION(PAPI_stop)};
    CHECK_EQUAL(FUNCTION(PAPI_library_init)(version), version);
    CHECK_EQUAL(FUNCTION(PAPI_create_eventset)(&papi.set), PAPI_OK);
    if (FUNCTION(PAPI_add_named_event)(papi.set, clock) != PAPI_OK ||
        FUNCTION(PAPI_add_named_event)(papi.set, faults) != PAPI_OK ||
        papi.start(papi.set) != PAPI_OK) {
        printf("  %s cannot count here, so nothing is claimed of it\n", path);
        papi.read = nullptr;
    }
    return papi;
}

static void reads(long count, void *context)
{
    const struct papi *papi = context;
    long long values[2] = {};
    for (long i = 0; i < count; i++)
        papi->read(papi->set, values);
    CHECK(values[0] > 0);
}

static void restarts(long count, void *context)
{
    const struct papi *papi = context;
    long long values[2];
    for (long i = 0; i < count; i++)
        CHECK(papi->stop(papi->set, values) == PAPI_OK && papi->start(papi->set) == PAPI_OK);
}

int main(int argc, char **argv)
{
    puts("PAPI's low-level API, task-clock and page-faults");
    /* The peer first: the two share whichever libpfm4 loads first, and the peer needs its own. */
    struct papi peer = {};
    if (argc > 2)
        peer = started(argv[2], PAPI_VERSION_NUMBER(7, 2, 0, 0), "perf::TASK-CLOCK",
                       "perf::PAGE-FAULTS");
    else
        puts("  no peer: set PEER_PAPI to the prefix of PAPI 7.2.0, such as conda-forge's");
    struct papi ours =
        started(argv[1], PAPI_VER_CURRENT, "tallymark:::TASK_CLOCK", "tallymark:::PAGE_FAULTS");
    if (!ours.read)
        return 77;

    struct contender contenders[] = {
        {.name = "PAPI_read, tallymark component", .run = reads, .context = &ours, .count = 10000},
        {.name = "PAPI_stop and PAPI_start", .run = restarts, .context = &ours, .count = 1000},
        {.name = "PAPI_read, perf_event of 7.2.0", .run = reads, .context = &peer, .count = 500},
        {.name = "PAPI_stop and PAPI_start", .run = restarts, .context = &peer, .count = 100}};
    size_t count = peer.read ? 4 : 2;
    bench_measure(contenders, count);
    for (size_t i = 0; i < count; i++)
        bench_print(&contenders[i], "");
    if (peer.read)
        printf("  PAPI_read is %.1f times as fast (target: %d)\n",
               contenders[2].floors / contenders[0].floors, TARGET);
    return 0;
}
