/* A program with PAPI's high-level markers: 3 calls of `inner`, of 1000 page faults each. */
#include "tests/check.h"
#include "tests/pages.h"

#include <papi.h>

int main(void)
{
    CHECK_EQUAL(PAPI_hl_region_begin("outer"), PAPI_OK);
    for (int call = 0; call < 3; call++) {
        CHECK_EQUAL(PAPI_hl_region_begin("inner"), PAPI_OK);
        touch_pages(1000);
        CHECK_EQUAL(PAPI_hl_read("inner"), PAPI_OK);
        CHECK_EQUAL(PAPI_hl_region_end("inner"), PAPI_OK);
    }
    CHECK_EQUAL(PAPI_hl_region_end("outer"), PAPI_OK);
    CHECK_EQUAL(PAPI_hl_stop(), PAPI_OK);
    return 0;
}
