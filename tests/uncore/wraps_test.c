/* Narrow counters add up exactly across their wraps, or say that they may not have. */
#include "component/uncore/bank.h"

#include "tests/check.h"

static uint64_t now_ns = 1, counted;
static bool answers = true;

uint64_t __wrap_tmk_monotonic_ns(void);
uint64_t __wrap_tmk_monotonic_ns(void) { return now_ns; }

bool __wrap_tmk_tap_read(const struct tmk_tap *tap, struct tmk_tap_sample *sample);
bool __wrap_tmk_tap_read(const struct tmk_tap *tap, struct tmk_tap_sample *sample)
{
    *sample = (struct tmk_tap_sample){.count = counted & ((UINT64_C(1) << tap->width) - 1)};
    return answers;
}

static uint64_t step(const struct tmk_uncore *uncore, uint64_t counts, uint64_t ns)
{
    uint64_t before = uncore->bank->gauges[0].count;
    counted += counts;
    now_ns += ns;
    tmk_bank_read(uncore, 0);
    return uncore->bank->gauges[0].count - before;
}

static void test_width(uint32_t width)
{
    static struct tmk_bank bank;
    static struct tmk_uncore uncore = {.requests[0].counter = TMK_BOX_RAW, .bank = &bank};
    uint64_t range = UINT64_C(1) << width, seed = width;
    struct tmk_tap tap = {.kind = TMK_TAP_PCI, .width = width};
    memset(&bank, 0, sizeof bank);
    bank.feeds[0].end = 1;
    uncore.taps = (struct tmk_taps){&tap, 1};
    counted = range - 5;
    CHECK_EQUAL(step(&uncore, 0, 0), 0);
    for (int i = 0; i < 1000; i++) {
        uint64_t counts = (uint64_t)next_random(&seed) << (width - 32);
        CHECK(step(&uncore, counts, 1000000) == counts);
    }
    CHECK_EQUAL(tmk_bank_doubts(&uncore, 0, 0), 0);

    /* A whole turn at 4 GHz leaves no trace in the register. */
    CHECK_EQUAL(step(&uncore, range + 7, range / 4), 7);
    CHECK_EQUAL(tmk_bank_doubts(&uncore, 0, 0), TMK_DOUBT_LOWER_BOUND);

    /* Another program sets it back. */
    CHECK_EQUAL(step(&uncore, range - 1000, 1000), 0);
    CHECK_EQUAL(step(&uncore, 9, 1000), 9);
    CHECK(tmk_bank_doubts(&uncore, 0, 0) & TMK_DOUBT_INCOMPLETE);

    struct tmk_figure figure = {};
    answers = false;
    CHECK_EQUAL(step(&uncore, 9, 1000), 0);
    tmk_bank_explain(&uncore, &(struct tmk_outlet){.socket = TMK_BOX_ANY}, &figure);
    CHECK_CONTAINS(figure.reason, "another program");
    answers = true;
}

int main(void)
{
    test_width(32);
    test_width(44);
    test_width(48);
    return 0;
}
