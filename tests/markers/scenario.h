/* A test program is a set of scenarios; its script runs one at a time and reads the profile. */
#ifndef TMK_TESTS_SCENARIO_H
#define TMK_TESTS_SCENARIO_H

#include "tests/check.h"
#include "tests/pages.h"
#include "tests/sleep.h"

#include <pthread.h>
#include <tallymark.h>

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(name) {#name, name}
#define RUN_SCENARIOS(...)                                                                         \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const struct scenario all[] = {__VA_ARGS__};                                        \
        for (size_t i = 0; argc > 1 && i < sizeof all / sizeof *all; i++)                          \
            if (!strcmp(argv[1], all[i].name))                                                     \
                return all[i].run(), 0;                                                            \
        FAIL("name a scenario");                                                                   \
    }

#define BEGIN(name) CHECK(tallymark_begin(name) == 0)
#define END(name) CHECK(tallymark_end(name) == 0)

/* Both measured and declared, one FLOP for each page, so that tests can check either. */
static inline void work(long pages)
{
    touch_pages(pages);
    CHECK(tallymark_add_work((double)pages, 0) == 0);
}

static inline void run_threads(int count, void *(*body)(void *))
{
    pthread_t threads[1024];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    for (intptr_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], &attributes, body, (void *)i) == 0);
    for (int i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], nullptr) == 0);
    pthread_attr_destroy(&attributes);
}

#endif
