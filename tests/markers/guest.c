/* A library with markers, whose host knows nothing of them. */
#include "tests/markers/scenario.h"

[[gnu::visibility("default")]] void guest_run(void);

void guest_run(void)
{
    BEGIN("guest");
#pragma omp parallel num_threads(2)
    work(500);
    END("guest");
}
