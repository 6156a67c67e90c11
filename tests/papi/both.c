/* A program that has markers and also uses PAPI itself, with a software-defined counter `steps`.
 * `both EVENT` counts that event through PAPI across a region, shuts PAPI down, and prints it. */
#include "tests/check.h"
#include "tests/pages.h"

#include <papi.h>
#include <pthread.h>
#include <sde_lib.h>
#include <tallymark.h>

static _Atomic long long steps, others, level = 100;

static void *work(void *name)
{
    tallymark_begin(name);
    touch_pages(1000);
    steps += 7;
    others += 11;
    level--;
    tallymark_end(name);
    return nullptr;
}

int main(int argc, char **argv)
{
    papi_handle_t library = papi_sde_init("solver");
    papi_sde_register_counter(library, "steps", PAPI_SDE_DELTA, PAPI_SDE_long_long, &steps);
    papi_sde_register_counter(library, "others", PAPI_SDE_DELTA, PAPI_SDE_long_long, &others);
    papi_sde_register_counter(library, "level", PAPI_SDE_INSTANT, PAPI_SDE_long_long, &level);
    work("before");

    int set = PAPI_NULL;
    long long value;
    CHECK_EQUAL(PAPI_is_initialized(), PAPI_NOT_INITED);
    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    CHECK_EQUAL(PAPI_create_eventset(&set), PAPI_OK);
    CHECK_EQUAL(PAPI_add_named_event(set, argv[argc - 1]), PAPI_OK);
    CHECK_EQUAL(PAPI_start(set), PAPI_OK);
    work("during");
    CHECK_EQUAL(PAPI_stop(set, &value), PAPI_OK);
    printf("%lld\n", value);
    PAPI_shutdown();

    work("after");
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], nullptr, work, "threads") == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], nullptr);
    return 0;
}
