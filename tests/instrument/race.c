/* race TITLE PLAIN.so INSTRUMENTED.so: times each kernel both ways, in turns, with counting on. */
#include "component/instrumented/modules.h"
#include "tests/bench/measure.h"
#include "tests/check.h"
#include "tests/instrument/kernels.h"

#include <dlfcn.h>
#include <math.h>

static const double ns_for_each_kernel = 4e8;

static const struct kernel *load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        FAIL("%s", dlerror());
    return dlsym(library, "kernels");
}

static struct data make_data(void)
{
    enum { SKEW = 168 }; /* keeps the arrays apart in the cache */
    static alignas(64) double a[ELEMENTS + SKEW], b[ELEMENTS + SKEW], c[ELEMENTS + SKEW];
    static int indices[INDICES], row_starts[ROWS + 1], scratch[INDICES];
    uint64_t seed = 1;
    for (int i = 0; i < ELEMENTS; i++) {
        b[i] = next_random(&seed) / 0x1p31;
        c[i] = next_random(&seed) / 0x1p31;
    }
    for (int i = 0; i < INDICES; i++)
        indices[i] = next_random(&seed) % ROWS;
    for (int row = 0; row < ROWS; row++)
        row_starts[row + 1] = row_starts[row] + 3 + next_random(&seed) % 9;
    return (struct data){a, b, c, indices, row_starts, scratch, 1};
}

static double time_once(const struct kernel *kernel, const struct data *data)
{
    double start = bench_ns();
    kernel->run(data);
    return bench_ns() - start;
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    const struct kernel *plain = load(argv[2]), *counted = load(argv[3]);
    const volatile uint64_t *bytes = &tmk_start_counting()->counts[TMK_BYTES_READ];
    struct data data = make_data();
    double logarithms = 0, worst = 0;
    int count = 0;
    printf("%s\n", argv[1]);
    for (; plain[count].name; count++) {
        double without = INFINITY, with = INFINITY;
        uint64_t before = *bytes;
        for (double start = bench_ns(); bench_ns() - start < ns_for_each_kernel;) {
            for (int warm = 0; warm < 3; warm++)
                without = fmin(without, time_once(&plain[count], &data));
            for (int warm = 0; warm < 3; warm++)
                with = fmin(with, time_once(&counted[count], &data));
        }
        CHECK(*bytes > before);
        printf("  %-28s %9.1f us plain %6.2f times\n", plain[count].name, without / 1e3,
               with / without);
        logarithms += log(with / without);
        worst = fmax(worst, with / without);
    }
    printf("  geometric mean %.2f (target 1.10), worst %.2f (target 1.3)\n",
           exp(logarithms / count), worst);
    return 0;
}
