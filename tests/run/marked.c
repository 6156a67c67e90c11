/* Touches 1000 pages outside a region and 3000 within, where it also sleeps for 0.2 s.
 * With an argument, it then runs that command. */
#include "tests/pages.h"

#include <stdlib.h>
#include <tallymark.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    touch_pages(1000);
    tallymark_begin("work");
    touch_pages(3000);
    tallymark_add_work(100, 0);
    usleep(200000);
    tallymark_end("work");
    return argc > 1 && system(argv[1]) != 0; // NOLINT(bugprone-command-processor)
}
