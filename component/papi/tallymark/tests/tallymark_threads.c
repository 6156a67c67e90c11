/* Each thread counts its own events, whichever thread reads them. */
#include "tallymark_test.h"

#include <pthread.h>

enum { THREADS = 8, PAGES = 500 };
static pthread_barrier_t barrier;
static int sets[THREADS];

static unsigned long thread_id(void) { return (unsigned long)pthread_self(); }

static void *count_own_faults(void *argument)
{
    long number = (long)argument;
    long long faults;
    OK(PAPI_register_thread());
    sets[number] = set_of(FAULTS);
    OK(PAPI_start(sets[number]));
    touch_pages(PAGES * (number + 1));
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    OK(PAPI_stop(sets[number], &faults));
    EXPECT_FAULTS(faults, PAGES * (number + 1));
    destroy(sets[number]);
    OK(PAPI_unregister_thread());
    return NULL;
}

int main(int argc, char **argv)
{
    tests_quiet(argc, argv);
    start_papi();
    OK(PAPI_thread_init(thread_id));
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (long number = 0; number < THREADS; number++)
        EXPECT(pthread_create(&threads[number], NULL, count_own_faults, (void *)number), 0);
    pthread_barrier_wait(&barrier);
    for (long number = 0; number < THREADS; number++) {
        long long faults;
        OK(PAPI_read(sets[number], &faults));
        EXPECT_FAULTS(faults, PAGES * (number + 1));
    }
    pthread_barrier_wait(&barrier);
    for (long number = 0; number < THREADS; number++)
        pthread_join(threads[number], NULL);
    test_pass(__FILE__);
    return 0;
}
