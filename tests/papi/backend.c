/* The backend's table, as the component uses it: any mix of events gives each its own count. */
#include "component/papi/tallymark/tallymark_backend.h"
#include "tests/check.h"
#include "tests/pages.h"

extern const struct tallymark_backend tallymark_backend;
static const struct tallymark_backend *const backend = &tallymark_backend;

static void check_names(void)
{
    struct tallymark_event event;
    int count = backend->count_events();
    for (int code = 0; code < count; code++) {
        CHECK_EQUAL(backend->describe_event(code, &event), TALLYMARK_OK);
        CHECK(*event.unit && *event.description);
        CHECK_EQUAL(backend->find_event(event.name), code);
    }
    CHECK_EQUAL(backend->find_event("page_faults"), backend->find_event("PAGE_FAULTS"));
    int other_spelling = backend->find_event("page-faults:u");
    CHECK(other_spelling >= count);
    CHECK_EQUAL(backend->find_event("page-faults:u"), other_spelling);
    CHECK_EQUAL(backend->find_event("page-fault"), TALLYMARK_NO_EVENT);
    CHECK_CONTAINS(backend->last_reason(), "page-faults");
    CHECK_EQUAL(backend->describe_event(-1, &event), TALLYMARK_NO_EVENT);
    CHECK_EQUAL(backend->describe_event(1 << 30, &event), TALLYMARK_NO_EVENT);
}

static void check_random_set(uint64_t *seed)
{
    enum { VACANT, FAULTS, MINOR_FAULTS, MAJOR_FAULTS, CLOCK, KINDS };
    const int codes_of_kinds[KINDS] = {
        TALLYMARK_VACANT, backend->find_event("PAGE_FAULTS"), backend->find_event("minor-faults"),
        backend->find_event("MAJOR_FAULTS"), backend->find_event("TASK_CLOCK")};
    int count = 1 + next_random(seed) % TALLYMARK_SET_CAPACITY;
    int kinds[TALLYMARK_SET_CAPACITY], codes[TALLYMARK_SET_CAPACITY];
    for (int i = 0; i < count; i++)
        codes[i] = codes_of_kinds[kinds[i] = next_random(seed) % KINDS];

    struct tallymark_set *set;
    long long *values;
    long pages = 200 + next_random(seed) % 200;
    CHECK_EQUAL(backend->open(codes, count, &(struct tallymark_options){.user = 1}, &set), 0);
    CHECK_EQUAL(backend->start(set), TALLYMARK_OK);
    touch_pages(300);
    CHECK_EQUAL(backend->reset(set), TALLYMARK_OK);
    touch_pages(pages);
    CHECK_EQUAL(backend->read(set, &values), TALLYMARK_OK);
    for (int i = 0; i < count; i++)
        if (kinds[i] == FAULTS || kinds[i] == MINOR_FAULTS)
            CHECK_BETWEEN(values[i], pages, pages * 1.4); /* AddressSanitizer has pages too */
        else if (kinds[i] == CLOCK)
            CHECK(values[i] > 1000);
        else
            CHECK_BETWEEN(values[i], 0, 20);
    CHECK_EQUAL(backend->stop(set), TALLYMARK_OK);
    backend->close(set);
}

int main(void)
{
    if (backend->find_event("page-faults") < 0)
        SKIP(backend->last_reason());
    check_names();
    uint64_t seed = 4;
    for (int round = 0; round < 40; round++)
        check_random_set(&seed);
    return 0;
}
