/* The cost of a begin/end pair through each adapter, beside the C markers. Prints the floor in ns
 * to the file named by the argument, for the Python part. */
#include "markers/fortran_strings.h"
#include "tests/bench/measure.h"
#include "tests/check.h"

#define LIKWID_PERFMON
#include <likwid-marker.h>

int PAPI_hl_region_begin(const char *name);
int PAPI_hl_region_end(const char *name);
void likwid_markerstartregion_(const char *name, tmk_fortran_length length);
void likwid_markerstopregion_(const char *name, tmk_fortran_length length);
void papif_hl_region_begin_(const char *name, int *status, tmk_fortran_length length);
void papif_hl_region_end_(const char *name, int *status, tmk_fortran_length length);
void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *kernel);
void kokkosp_end_parallel_for(uint64_t kernel);
void kokkosp_push_profile_region(const char *name);
void kokkosp_pop_profile_region(void);
void guard_by_literal(long count, void *unused);
void guard_by_string(long count, void *unused);

static int status;
static uint64_t kernel;

#define PAIR(function, begin, end)                                                                 \
    static void function(long count, void *context)                                                \
    {                                                                                              \
        const char *name = context;                                                                \
        (void)name;                                                                                \
        for (long i = 0; i < count; i++) {                                                         \
            begin;                                                                                 \
            end;                                                                                   \
        }                                                                                          \
    }

PAIR(c_literal, tallymark_begin("stencil"), tallymark_end("stencil"))
PAIR(c_pointer, tallymark_begin(name), tallymark_end(name))
PAIR(likwid_macro, LIKWID_MARKER_START("stencil"), LIKWID_MARKER_STOP("stencil"))
PAIR(likwid_function, likwid_markerStartRegion(name), likwid_markerStopRegion(name))
PAIR(likwid_fortran, likwid_markerstartregion_(name, 7), likwid_markerstopregion_(name, 7))
PAIR(papi, PAPI_hl_region_begin(name), PAPI_hl_region_end(name))
PAIR(papi_fortran, papif_hl_region_begin_(name, &status, 7), papif_hl_region_end_(name, &status, 7))
PAIR(kokkos_kernel, kokkosp_begin_parallel_for(name, 0, &kernel), kokkosp_end_parallel_for(kernel))
PAIR(kokkos_region, kokkosp_push_profile_region(name), kokkosp_pop_profile_region())

int main(int argc, char **argv)
{
    enum { PAIRS = 20000 };
    char name[] = "stencil";
    struct contender contenders[] = {{.name = "C, literal", .run = c_literal},
                                     {.name = "C, name in a buffer", .run = c_pointer},
                                     {.name = "C++ guard, literal", .run = guard_by_literal},
                                     {.name = "C++ guard, std::string", .run = guard_by_string},
                                     {.name = "LIKWID macros", .run = likwid_macro},
                                     {.name = "LIKWID functions", .run = likwid_function},
                                     {.name = "LIKWID from Fortran", .run = likwid_fortran},
                                     {.name = "PAPI_hl", .run = papi},
                                     {.name = "PAPIf_hl", .run = papi_fortran},
                                     {.name = "Kokkos kernel", .run = kokkos_kernel},
                                     {.name = "Kokkos region", .run = kokkos_region}};
    size_t count = sizeof contenders / sizeof *contenders;
    for (size_t i = 0; i < count; i++) {
        contenders[i].context = name;
        contenders[i].count = PAIRS;
    }
    double floor_ns = bench_measure(contenders, count);
    struct tallymark_totals totals;
    CHECK_EQUAL(tallymark_read(name, &totals), 0);
    CHECK_EQUAL(totals.calls, count * PAIRS * (BENCH_ROUNDS + 1));

    printf("A pair through each adapter, time only; the floor is %.1f ns\n", floor_ns);
    for (size_t i = 0; i < count; i++)
        bench_print(&contenders[i], i < 2 ? "" : "target: 1.75 floors");
    FILE *out = fopen(argv[argc - 1], "w");
    CHECK(out && fprintf(out, "%f\n", floor_ns) > 0 && fclose(out) == 0);
    return 0;
}
