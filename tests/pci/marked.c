/* One region, which lasts until the file `leave` exists. Inside it the program creates the file
 * `entered.RANK`, and at the end touches argv[1] fresh pages. */
#include "tests/check.h"
#include "tests/pages.h"

#include <fcntl.h>
#include <tallymark.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *rank = getenv("PMI_RANK");
    char entered[32];
    snprintf(entered, sizeof entered, "entered.%s", rank ? rank : "0");

    CHECK(tallymark_begin("work") == 0);
    usleep(100000);
    CHECK(close(creat(entered, 0644)) == 0);
    for (int waited = 0; access("leave", F_OK) != 0; waited++) {
        CHECK(waited < 6000);
        usleep(10000);
    }
    touch_pages(argc > 1 ? strtol(argv[1], nullptr, 10) : 0);
    usleep(100000);
    CHECK(tallymark_end("work") == 0);
    return 0;
}
