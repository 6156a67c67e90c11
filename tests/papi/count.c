/* An ordinary PAPI program: count [-m] PAGES EVENT... prints each event's count while it touches
 * that many pages on CPU 0. On the simulated node it also does some arithmetic, and prints that
 * work's double-precision FLOPs last. -m asks for multiplexing. */
#include "tests/check.h"
#include "tests/cpus.h"
#include "tests/pages.h"
#include "tests/rigs/mix.h"

#include <papi.h>

static void check(int status, const char *what)
{
    if (status != PAPI_OK)
        FAIL("%s: %s", what, PAPI_strerror(status));
}

int main(int argc, char **argv)
{
    bool multiplex = strcmp(argv[1], "-m") == 0;
    argc -= multiplex, argv += multiplex;
    if (!may_run_on(0))
        SKIP("CPU 0 is not available");

    int set = PAPI_NULL;
    long long values[64];
    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    check(PAPI_create_eventset(&set), "create");
    for (int i = 2; i < argc; i++) {
        check(PAPI_add_named_event(set, argv[i]), argv[i]);
        if (multiplex && i == 2)
            check(PAPI_set_multiplex(set), "multiplex");
    }
    const struct sim_node *node = dlsym(RTLD_DEFAULT, "sim_node_interface");
    struct sim_work work = node ? mix_of_arithmetic(node) : (struct sim_work){};
    check(PAPI_start(set), "start");
    touch_pages(strtol(argv[1], nullptr, 10));
    for (int round = 0; node && round < 100; round++)
        node->execute(&work);
    check(PAPI_stop(set, values), "stop");
    for (int i = 2; i < argc; i++)
        printf("%lld ", values[i - 2]);
    printf("%.0f\n", 100 * (double)mix_flops(&work, SIM_DOUBLE));
    PAPI_shutdown();
    return 0;
}
