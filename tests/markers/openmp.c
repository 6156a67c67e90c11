/* OpenMP teams. The script builds this with each compiler and runtime. */
#include "tests/markers/scenario.h"

#include <omp.h>

static void warm_up(void)
{
#pragma omp parallel num_threads(4)
    touch_pages(1);
}

static void constructs(void)
{
    warm_up();
    omp_set_num_threads(4);
    BEGIN("step");
    BEGIN("parallel");
#pragma omp parallel
    work(250);
    END("parallel");

    BEGIN("dynamic");
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 20; i++)
        work(50), sleep_ms(1);
    END("dynamic");

    BEGIN("runtime");
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < 20; i++)
        work(50), sleep_ms(1);
    END("runtime");

    BEGIN("sections");
#pragma omp parallel sections
    {
#pragma omp section
        work(400), sleep_ms(5);
#pragma omp section
        work(600), sleep_ms(5);
    }
    END("sections");

    BEGIN("barriers");
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < 4; i++)
            work(100);
#pragma omp barrier
#pragma omp single
        work(200);
        work(100);
    }
    END("barriers");

    int sum = 0;
    BEGIN("reduction");
#pragma omp parallel reduction(task, + : sum)
    {
        work(250);
        sum++;
    }
    END("reduction");
    CHECK(sum == 4);
    END("step");
    warm_up();
}

static void inside(void)
{
    warm_up();
    for (int step = 0; step < 2; step++) {
        BEGIN("outer");
#pragma omp parallel num_threads(4)
        {
            work(100);
            BEGIN("inner");
            work(200);
            sleep_ms(20);
            END("inner");
            BEGIN("outer");
            work(50);
            END("outer");
        }
        END("outer");
        sleep_ms(100);
    }
}

static void tasks(void)
{
    warm_up();
    BEGIN("outer");
#pragma omp parallel num_threads(4)
#pragma omp master
    {
        sleep_ms(20); /* the others reach the closing barrier */
        for (int i = 0; i < 20; i++) {
#pragma omp task
            {
                BEGIN("task");
                work(50);
                sleep_ms(1);
                END("task");
            }
        }
#pragma omp taskloop num_tasks(10)
        for (int i = 0; i < 10; i++)
            work(100), sleep_ms(1);
    }
    END("outer");
}

static void nested(void)
{
    omp_set_max_active_levels(2);
    BEGIN("outer");
#pragma omp parallel num_threads(2)
    {
        BEGIN("team");
#pragma omp parallel num_threads(3)
        work(2000);
        END("team");
        work(1000);
    }
    END("outer");
}

/* The way that LIKWID's users write it. */
static void across(void)
{
    warm_up();
    BEGIN("outer");
#pragma omp parallel num_threads(4)
    BEGIN("span");
    BEGIN("serial");
#pragma omp parallel num_threads(4)
    work(100);
    END("serial");
#pragma omp parallel num_threads(4)
    {
        work(200);
        END("span");
        BEGIN("next");
        work(400);
        END("next");
    }
    END("outer");
}

static void process_wide(void)
{
    warm_up();
    CHECK(tallymark_begin_process("all") == 0);
#pragma omp parallel num_threads(4)
    work(250);
    CHECK(tallymark_end_process("all") == 0);
}

RUN_SCENARIOS(SCENARIO(constructs), SCENARIO(inside), SCENARIO(tasks), SCENARIO(nested),
              SCENARIO(across), SCENARIO(process_wide))
