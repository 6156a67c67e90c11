/* The instructions that one reading of two hardware events takes, for the arm64 guest. */
#include "component/clock.h"
#include "tests/counters/counting.h"

/* The fewest instructions from one reading to the next but `step`. */
static inline uint64_t fewest_across(const struct tmk_meter *meter, size_t word, int step)
{
    uint64_t *words = meter->reading, fewest = UINT64_MAX;
    for (int i = 0; i < 100; i++) {
        uint64_t before = words[word];
        tmk_reader_read(meter->reader, tmk_cycles(), TMK_PLACE_OUTSIDE, words);
        if (step == 2)
            tmk_reader_read(meter->reader, tmk_cycles(), TMK_PLACE_OUTSIDE, words);
        fewest = words[word] - before < fewest ? words[word] - before : fewest;
    }
    return fewest;
}

int main(void)
{
    struct tmk_meter *meter = start_meter("instructions,cycles", self);
    struct tmk_plain form;
    CHECK(tmk_reader_plain(meter->reader, 0, &form));
    printf("%d\n", (int)(fewest_across(meter, form.word, 2) - fewest_across(meter, form.word, 1)));
    return 0;
}
