/* Threads that are not OpenMP's. */
#include "tests/descriptors.h"
#include "tests/markers/scenario.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

static void hop(void)
{
    cpu_set_t allowed, others;
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    others = allowed;
    CPU_CLR(sched_getcpu(), &others);
    if (CPU_COUNT(&others))
        CHECK(sched_setaffinity(0, sizeof others, &others) == 0);
    CHECK(sched_setaffinity(0, sizeof allowed, &allowed) == 0);
}

static void *migrate(void *number)
{
    char name[16];
    snprintf(name, sizeof name, "%d", (int)(intptr_t)number);
    for (int i = 0; i < 10; i++) {
        BEGIN("all");
        BEGIN(name);
        work((intptr_t)number + 1);
        hop();
        work((intptr_t)number + 1);
        END(name);
        END("all");
    }
    return nullptr;
}

static void migrating(void) { run_threads(16, migrate); }

static void *brief(void *unused)
{
    BEGIN("brief");
    tallymark_add_work(1, 0);
    END("brief");
    return unused;
}

static long mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    long count = 0;
    CHECK(maps);
    for (int c; (c = getc(maps)) != EOF;)
        count += c == '\n';
    fclose(maps);
    return count;
}

static void short_lived(void)
{
    for (int i = 0; i < 25; i++)
        run_threads(4, brief);
    long descriptors_before = open_descriptors(), mappings_before = mappings();
    for (int i = 25; i < 2500; i++)
        run_threads(4, brief);
    printf("%ld %ld\n", open_descriptors() - descriptors_before, mappings() - mappings_before);
}

static pthread_barrier_t barrier;

static void *crowd_member(void *number)
{
    BEGIN("crowd");
    work(4);
    END("crowd");
    pthread_barrier_wait(&barrier);
    int files[400];
    for (int i = 0; !number && i < 400; i++)
        CHECK((files[i] = open("/dev/null", O_RDONLY)) >= 0);
    for (int i = 0; !number && i < 400; i++)
        close(files[i]);
    pthread_barrier_wait(&barrier);
    return nullptr;
}

static void crowd_of(int count)
{
    pthread_barrier_init(&barrier, nullptr, (unsigned)count);
    run_threads(count, crowd_member);
}

static void crowd(void) { crowd_of(256); }
static void thousand(void) { crowd_of(1000); }

static void *pool_member(void *unused)
{
    for (int task = 0; task < 3; task++) {
        pthread_barrier_wait(&barrier);
        work(1000);
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

static void *late_worker(void *unused)
{
    CHECK(tallymark_begin_process("mine") == TALLYMARK_ERROR_BUSY);
    work(500);
    return unused;
}

static void let_pool_work(void)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

static void pool(void)
{
    pthread_t members[2];
    pthread_barrier_init(&barrier, nullptr, 3);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&members[i], nullptr, pool_member, nullptr) == 0);
    let_pool_work();
    BEGIN("outer");
    CHECK(tallymark_begin_process("pool") == 0);
    let_pool_work();
    CHECK(tallymark_begin_process("inner") == 0);
    let_pool_work();
    run_threads(2, late_worker);
    CHECK(tallymark_end_process("inner") == 0);
    CHECK(tallymark_end_process("pool") == 0);
    END("outer");
    for (int i = 0; i < 2; i++)
        pthread_join(members[i], nullptr);
}

static atomic_int spinning = 3;

static void *spin_or_watch(void *number)
{
    char name[16];
    for (int i = 0; number && i < 20000; i++) {
        snprintf(name, sizeof name, "%d", i % 100);
        BEGIN("spin");
        BEGIN(name);
        tallymark_add_work(1, 0);
        END(name);
        END("spin");
    }
    spinning -= number != nullptr;
    int64_t seen = 0;
    for (struct tallymark_totals totals; !number && spinning;) {
        if (tallymark_read("spin", &totals) == 0) {
            CHECK_BETWEEN(totals.calls, seen, 60000);
            CHECK_BETWEEN(totals.seconds, 0, 600);
            seen = totals.calls;
        }
    }
    return nullptr;
}

static void watched(void) { run_threads(4, spin_or_watch); }

static pthread_key_t key;
static void farewell(void *unused) { brief(unused); }
static void *with_destructor(void *unused)
{
    pthread_setspecific(key, &key);
    BEGIN("abandoned");
    pthread_exit(unused);
}

static void destructors(void)
{
    pthread_key_create(&key, farewell);
    run_threads(3, with_destructor);
}

RUN_SCENARIOS(SCENARIO(migrating), SCENARIO(short_lived), SCENARIO(crowd), SCENARIO(thousand),
              SCENARIO(pool), SCENARIO(watched), SCENARIO(destructors))
