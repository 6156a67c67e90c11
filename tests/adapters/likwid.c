/* A program written for LIKWID, with every marker macro that LIKWID 5.2 has. */
#include "tests/check.h"
#include "tests/pages.h"

#include <likwid.h>

int main(void)
{
    LIKWID_MARKER_INIT;
    LIKWID_MARKER_THREADINIT;
    LIKWID_MARKER_REGISTER("sweep");
    for (int call = 0; call < 4; call++) {
        LIKWID_MARKER_START("sweep");
        LIKWID_MARKER_START("two words");
        touch_pages(500);
        LIKWID_MARKER_STOP("two words");
        LIKWID_MARKER_STOP("sweep");
        LIKWID_MARKER_SWITCH;
    }
    for (int call = 0; call < 3; call++) {
        LIKWID_MARKER_RESET("again");
        LIKWID_MARKER_START("again");
        LIKWID_MARKER_STOP("again");
    }
#ifdef LIKWID_PERFMON
    int count = 2, calls = 0;
    double values[2], seconds = 0;
    LIKWID_MARKER_GET("sweep", &count, values, &seconds, &calls);
    CHECK_EQUAL(count, 1);
    CHECK_BETWEEN(values[0], 2000, 2100);
    CHECK_EQUAL(calls, 4);
    CHECK(seconds > 0);
    LIKWID_MARKER_GET("never", &count, values, &seconds, &calls);
    CHECK(count == 0 && calls == 0 && seconds == 0);
    CHECK(likwid_markerStartRegion(nullptr) < 0);
#endif
#ifdef LIKWID_MARKER_WRITE_FILE
    LIKWID_MARKER_WRITE_FILE("early.json");
#endif
    LIKWID_MARKER_CLOSE;
    return 0;
}
