/* Usage: pair REGIONS NAME_LENGTH ordered|shuffled DEPTH time|papi-high|papi-low|alone
 * Prints one line of pair.sh's tables: what a begin/end pair costs each contender, in floors. */
#include "tests/bench/workload.h"
#include "tests/check.h"

#include <tallymark.h>
#include <unistd.h>

void fortran_by_literal(long count);
void fortran_by_name_(long count, const char *names, int stride, const int *order, int order_length,
                      int *at, size_t length);

static void by_literal(long count, void *)
{
    while (count--) {
        tallymark_begin("stencil");
        tallymark_end("stencil");
    }
}

PAIR_LOOP(by_handle, (tallymark_begin_handle(((int *)walk.own)[i]),
                      tallymark_end_handle(((int *)walk.own)[i])))
PAIR_LOOP(by_name, (tallymark_begin(name), tallymark_end(name)))

static void by_fortran_literal(long count, void *) { fortran_by_literal(count); }

static void by_fortran_name(long count, void *context)
{
    struct walk *walk = context;
    const struct workload *load = walk->workload;
    fortran_by_name_(count, load->fortran_names, load->stride, load->order, load->order_length,
                     &walk->at, (size_t)load->stride);
}

/* A shuffled order is long, so that the CPU cannot learn it. */
static struct workload make_workload(int regions, int length, bool shuffled, int depth)
{
    struct workload load = {regions, depth,  length < 32 ? 32 : length + 56, nullptr, nullptr,
                            nullptr, regions};
    if (shuffled)
        load.order_length *= 1 + 65536 / regions;
    load.c_names = calloc((size_t)regions, (size_t)load.stride);
    load.fortran_names = malloc((size_t)regions * (size_t)load.stride);
    load.order = calloc((size_t)load.order_length, sizeof *load.order);
    CHECK(load.c_names && load.fortran_names && load.order);
    memset(load.fortran_names, ' ', (size_t)regions * (size_t)load.stride);
    for (int i = 0; i < regions; i++) {
        char *name = load.c_names + (size_t)i * (size_t)load.stride;
        snprintf(name, (size_t)load.stride, "region_%0*d", length - 7, i);
        memcpy(load.fortran_names + (name - load.c_names), name, strlen(name));
    }
    uint64_t seed = 1;
    for (int i = 0; i < load.order_length; i++) {
        int other = shuffled ? (int)(next_random(&seed) % (uint32_t)(i + 1)) : i;
        load.order[i] = load.order[other];
        load.order[other] = i % regions;
    }
    return load;
}

enum {
    LITERAL,
    FORTRAN_LITERAL,
    HANDLE,
    NAME,
    FORTRAN_NAME,
    PEER_HANDLE,
    PEER_NAME,
    OTHER_PEER,
    COLUMNS
};

/* Every region is met once before timing, and each turn then takes about a millisecond. */
static double measure(struct contender *all, int regions)
{
    struct contender running[COLUMNS];
    size_t count = 0;
    for (struct contender *each = all; each < all + COLUMNS; each++) {
        if (!each->run)
            continue;
        each->count = regions;
        bench_once(each);
        each->count = 2000;
        each->count = 1 + (long)(1e6 / bench_once(each));
        running[count++] = *each;
    }
    double floor = bench_measure(running, count);
    for (size_t column = COLUMNS; column--;)
        if (all[column].run)
            all[column] = running[--count];
    return floor;
}

static void print_line(const struct contender *all, double floor)
{
    double spread = 0, best_peer = 0;
    for (size_t column = 0; column < COLUMNS; column++) {
        const struct contender *each = &all[column];
        if (!each->run)
            printf(" %7s", "-");
        else
            printf(" %7.*f", each->floors < 100 ? 2 : 0, each->floors);
        if (each->run && column < PEER_HANDLE && each->spread > spread)
            spread = each->spread;
        if (each->run && column >= PEER_NAME && (!best_peer || each->floors < best_peer))
            best_peer = each->floors;
    }
    const double leads[] = {all[PEER_HANDLE].floors / all[HANDLE].floors,
                            best_peer / all[NAME].floors};
    for (size_t i = 0; i < 2; i++)
        leads[i] ? printf(" %6.1fx", leads[i]) : printf(" %7s", "-");
    printf(" %5.0f%% %6.1f\n", 100 * spread, floor);
}

int main(int argc, char **argv)
{
    CHECK(argc == 6);
    int regions = atoi(argv[1]), depth = atoi(argv[4]);
    struct workload load =
        make_workload(regions, atoi(argv[2]), !strcmp(argv[3], "shuffled"), depth);
    struct walk walks[COLUMNS];
    struct contender all[COLUMNS] = {
        [HANDLE].run = by_handle, [NAME].run = by_name, [FORTRAN_NAME].run = by_fortran_name};
    for (size_t column = 0; column < COLUMNS; column++) {
        walks[column] = (struct walk){&load, 0, nullptr};
        all[column].context = &walks[column];
    }
    if (regions == 1) {
        all[LITERAL].run = by_literal;
        all[FORTRAN_LITERAL].run = by_fortran_literal;
    }
    int *handles = walks[HANDLE].own = calloc((size_t)regions, sizeof *handles);
    for (int i = 0; handles && i < regions; i++)
        handles[i] = tallymark_handle(name_of(&load, i));
    for (int level = 1; level < depth; level++)
        tallymark_begin((char[]){'L', (char)('0' + level), 0});

    if (!strcmp(argv[5], "time")) {
        ready_gptl(&load, &all[PEER_HANDLE], &all[PEER_NAME]);
        ready_caliper(&load, &all[OTHER_PEER]);
    } else if (strcmp(argv[5], "alone") != 0) {
        ready_papi(&load, &all[PEER_NAME], !strcmp(argv[5], "papi-high"));
    }
    double floor = measure(all, regions), count;
    /* A source that does not count would be fast for no reason. */
    const char *events = getenv("TALLYMARK_EVENTS"),
               *last = events ? strrchr(events, ',') : nullptr;
    if (last && tallymark_read_metric(name_of(&load, 0), last + 1, &count))
        printf(" %s cannot be counted here\n", last + 1);
    else
        print_line(all, floor);
    fflush(stdout);
    _exit(0); /* nobody needs the reports */
}
