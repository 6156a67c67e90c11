/* Names, start, read, accumulate, reset, stop, removal, shutdown and a second initialisation. */
#include "tallymark_test.h"

#include <dirent.h>

static int open_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static void check_names(int component)
{
    int code = PAPI_NATIVE_MASK, listed = 0, found;
    PAPI_event_info_t info;
    for (int status = PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, component); status == PAPI_OK;
         status = PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, component)) {
        OK(PAPI_get_event_info(code, &info));
        EXPECT(info.long_descr[0] && info.units[0], 1);
        OK(PAPI_event_name_to_code(info.symbol, &found));
        listed++;
    }
    EXPECT(listed, PAPI_get_component_info(component)->num_native_events);

    OK(PAPI_event_name_to_code(CLOCK, &code));
    OK(PAPI_get_event_info(code, &info));
    EXPECT(strcmp(info.units, "ns"), 0);
    OK(PAPI_query_named_event("tallymark:::page-faults"));
    EXPECT(PAPI_event_name_to_code("tallymark:::NO_SUCH_EVENT", &code), PAPI_ENOEVNT);
    EXPECT(PAPI_event_name_to_code("tallymark:::", &code), PAPI_ENOEVNT);
    EXPECT(PAPI_event_name_to_code("tallymark:::roofline", &code), PAPI_ENOEVNT);
    EXPECT(PAPI_event_name_to_code("tallymark:::page-faults,task-clock", &code), PAPI_ENOEVNT);
    EXPECT(PAPI_event_name_to_code("tallymark:::PAPI_TOT_INS", &code), PAPI_ENOEVNT);
    EXPECT(PAPI_event_name_to_code(FAULTS ":socket=0", &code), PAPI_ENOEVNT);
}

static void check_life_cycle(void)
{
    long long values[2], sums[2] = {1000000, 0};
    int set = set_of(FAULTS);
    OK(PAPI_add_named_event(set, CLOCK));
    touch_pages(300);
    long long began = PAPI_get_real_nsec();
    OK(PAPI_start(set));
    touch_pages(500);
    OK(PAPI_read(set, values));
    EXPECT_FAULTS(values[0], 500);
    EXPECT_RANGE(values[1], 10000, (PAPI_get_real_nsec() - began) * 11 / 10);
    touch_pages(100);
    OK(PAPI_accum(set, sums));
    EXPECT_FAULTS(sums[0], 1000600);
    touch_pages(200);
    OK(PAPI_read(set, values));
    EXPECT_FAULTS(values[0], 200);
    OK(PAPI_reset(set));
    touch_pages(700);
    EXPECT(PAPI_write(set, values), PAPI_ECMP);
    OK(PAPI_stop(set, values));
    EXPECT_FAULTS(values[0], 700);
    touch_pages(300);
    OK(PAPI_read(set, sums));
    EXPECT(sums[0], values[0]);
    EXPECT_FAULTS(count_over(set, 150), 150);
    destroy(set);
}

static void check_removal(void)
{
    long long values[3];
    int set = set_of(MAJOR_FAULTS);
    OK(PAPI_add_named_event(set, CLOCK));
    OK(PAPI_add_named_event(set, FAULTS));
    OK(PAPI_remove_named_event(set, MAJOR_FAULTS));
    OK(PAPI_remove_named_event(set, CLOCK));
    EXPECT_FAULTS(count_over(set, 400), 400);
    OK(PAPI_add_named_event(set, CLOCK));
    OK(PAPI_add_named_event(set, "tallymark:::page-faults"));
    OK(PAPI_start(set));
    touch_pages(250);
    OK(PAPI_stop(set, values));
    EXPECT_FAULTS(values[0], 250);
    EXPECT(values[1] > 10000, 1);
    EXPECT(values[2], values[0]);
    OK(PAPI_remove_named_event(set, FAULTS));
    EXPECT(count_over(set, 250) > 10000, 1);
    destroy(set);
}

static void check_sets_in_turn(void)
{
    int first = set_of(FAULTS), second = set_of(FAULTS);
    for (long pages = 100; pages <= 300; pages += 100) {
        EXPECT_FAULTS(count_over(first, pages), pages);
        EXPECT_FAULTS(count_over(second, 2 * pages), 2 * pages);
    }
    OK(PAPI_start(first));
    EXPECT(PAPI_start(second), PAPI_EISRUN);
}

int main(int argc, char **argv)
{
    tests_quiet(argc, argv);
    int descriptors = 0;
    for (int round = 0; round < 3; round++) {
        check_names(start_papi());
        check_life_cycle();
        check_removal();
        check_sets_in_turn();
        PAPI_shutdown();
        if (round == 0)
            descriptors = open_descriptors();
        EXPECT(open_descriptors(), descriptors);
    }
    test_pass(__FILE__);
    return 0;
}
