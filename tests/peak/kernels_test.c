/* Each kernel that this CPU can run does the work that peak credits it with. */
#include "tests/check.h"
#include "tools/peak/kernels.h"

enum { LENGTH = 2 * TMK_PEAK_BLOCK / sizeof(double), GUARD = TMK_PEAK_BLOCK / sizeof(double) };

/* A fused lane doubles in each step. With separate units, half double and half add one. */
static void check_arithmetic(const struct tmk_instruction_set *set, tmk_flop_kernel *kernel,
                             size_t element)
{
    size_t lanes = set->chains * set->vector_bytes() / element;
    CHECK_EQUAL(kernel(0, 1), lanes);
    CHECK_EQUAL(kernel(10, 1), set->flops_per_lane == 2 ? lanes * 1024 : lanes / 2 * (1024 + 11));
}

static void check_sweep(const struct tmk_instruction_set *set, enum tmk_sweep sweep)
{
    static alignas(TMK_PEAK_BLOCK) double a[LENGTH + GUARD], b[LENGTH], c[LENGTH];
    for (int i = 0; i < LENGTH + GUARD; i++) {
        a[i] = i + 1;
        b[i % LENGTH] = 3 * (i % LENGTH);
        c[i % LENGTH] = 5 * (i % LENGTH);
    }
    set->sweeps[sweep](a, b, c, 2, LENGTH, 3);
    for (int i = 0; i < LENGTH + GUARD; i++) {
        bool is_written = i < LENGTH && sweep >= TMK_SWEEP_UPDATE;
        CHECK_EQUAL(a[i], !is_written ? i + 1 : sweep == TMK_SWEEP_UPDATE ? 27 * (i + 1) : 13 * i);
    }
}

int main(void)
{
    const struct tmk_instruction_set *const *sets = tmk_instruction_sets();
    CHECK(*sets);
    for (; *sets; sets++) {
        printf("%s, %zu bytes\n", (*sets)->name, (*sets)->vector_bytes());
        check_arithmetic(*sets, (*sets)->doubles, sizeof(double));
        check_arithmetic(*sets, (*sets)->singles, sizeof(float));
        for (int sweep = 0; sweep < TMK_SWEEPS; sweep++)
            check_sweep(*sets, sweep);
    }
    return 0;
}
