/* Preset formulas in the shapes that PAPI's event table has, and broken ones. */
#include "component/papi/formula.h"
#include "tests/check.h"

static void expect(const char *derived, const char *postfix, double first, double second,
                   double third)
{
    double weights[TMK_FORMULA_EVENTS];
    CHECK(tmk_papi_weights(derived, postfix, 3, weights));
    CHECK(weights[0] == first && weights[1] == second && weights[2] == third);
}

int main(void)
{
    expect("NOT_DERIVED", "", 1, 0, 0);
    expect("DERIVED_CMPD", "", 1, 0, 0);
    expect("DERIVED_ADD", "", 1, 1, 1);
    expect("DERIVED_SUB", "", 1, -1, -1);
    expect("DERIVED_POSTFIX", "N0|N1|2|*|+|N2|4|*|+|", 1, 2, 4);
    expect("DERIVED_POSTFIX", "|N0|N1|N2|-|-", 1, -1, 1);
    expect("DERIVED_POSTFIX", "N0|512|128|/|*|N1|+|", 4, 1, 0);
    expect("DERIVED_POSTFIX", "3|N1|N2|+|*|2|/|", 0, 1.5, 1.5);

    static const char *const no_sums[] = {"",         "7|",
                                          "N0|N1|*|", "N0|N1|/|",
                                          "2|N0|/|",  "N0|0|/|",
                                          "N0|1|+|",  "N0|#|*|",
                                          "N3|",      "N|",
                                          "N0|N1|",   "N0|+|",
                                          "N0| |",    "1|1|1|1|1|1|1|1|1|1|1|1|1|1|1|1|1|"};
    double weights[TMK_FORMULA_EVENTS];
    for (size_t i = 0; i < sizeof no_sums / sizeof *no_sums; i++)
        if (tmk_papi_weights("DERIVED_POSTFIX", no_sums[i], 3, weights))
            FAIL("%s was taken for a sum", no_sums[i]);
    CHECK(!tmk_papi_weights("DERIVED_PS", "", 2, weights));
    CHECK(!tmk_papi_weights("DERIVED_ADD", "", TMK_FORMULA_EVENTS + 1, weights));
    return 0;
}
