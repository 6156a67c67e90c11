/* A sum that is the same in any order, which a sum of doubles is not. It counts billionths, so
 * nanoseconds and whole counts are exact, and it saturates near 9e27. */
#ifndef TMK_REPORT_SUM_H
#define TMK_REPORT_SUM_H

#include <math.h>
#include <stdckdint.h>
#include <stdint.h>

constexpr int64_t TMK_BILLION = 1'000'000'000;
constexpr int64_t TMK_SUM_CARRY = TMK_BILLION * TMK_BILLION;

struct tmk_sum {
    int64_t billions;
    int64_t billionths; /* from 0 to below TMK_SUM_CARRY */
};

static inline struct tmk_sum tmk_sum_of(double value)
{
    if (!(fabs(value) < 9e27))
        return (struct tmk_sum){value < 0 ? INT64_MIN : INT64_MAX, 0};
    double billions = floor(value / 1e9), rest = fma(-billions, 1e9, value);
    int64_t units = (int64_t)floor(rest), carry = units / TMK_BILLION;
    int64_t billionths = units % TMK_BILLION * TMK_BILLION + llround((rest - floor(rest)) * 1e9);
    int adjustment = (billionths >= TMK_SUM_CARRY) - (billionths < 0);
    return (struct tmk_sum){(int64_t)billions + carry + adjustment,
                            billionths - adjustment * TMK_SUM_CARRY};
}

/* In seconds. */
static inline struct tmk_sum tmk_sum_of_ns(uint64_t ns)
{
    return (struct tmk_sum){(int64_t)(ns / TMK_SUM_CARRY), (int64_t)(ns % TMK_SUM_CARRY)};
}

static inline void tmk_sum_add(struct tmk_sum *sum, struct tmk_sum more)
{
    sum->billionths += more.billionths;
    int carry = sum->billionths >= TMK_SUM_CARRY;
    sum->billionths -= carry * TMK_SUM_CARRY;
    if (ckd_add(&sum->billions, sum->billions, more.billions) ||
        ckd_add(&sum->billions, sum->billions, carry))
        *sum = (struct tmk_sum){more.billions < 0 ? INT64_MIN : INT64_MAX, 0};
}

static inline bool tmk_sum_is_saturated(struct tmk_sum sum) { return sum.billions == INT64_MAX; }

static inline double tmk_sum_value(struct tmk_sum sum)
{
    if (sum.billions == 0 && sum.billionths < INT64_C(1) << 53)
        return (double)sum.billionths / 1e9;
    int64_t units = sum.billionths / TMK_BILLION;
    return fma((double)sum.billions, 1e9, (double)units) +
           (double)(sum.billionths % TMK_BILLION) / 1e9;
}

#endif
