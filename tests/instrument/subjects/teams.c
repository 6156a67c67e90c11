/* OpenMP's constructs, none of which may spoil a region. With -DKERNEL, only the function. */
#include <tallymark.h>

void spread(void);
enum { N = 200000 };

#ifdef KERNEL
static double sink;

__attribute__((noinline)) static void work(void)
{
    double sum = 0;
    for (long i = 0; i < N; i++)
        sum = sum * 0.3 + 1;
    __atomic_store(&sink, &sum, __ATOMIC_RELAXED);
    __asm__("" : : "m"(sink));
}

/* 16 times the work. */
void spread(void)
{
#pragma omp parallel num_threads(3)
    work();
#pragma omp parallel num_threads(3)
    {
        tallymark_begin("within");
        work();
#pragma omp barrier
        tallymark_end("within");
#pragma omp barrier
#pragma omp single nowait
        for (int task = 0; task < 10; task++) {
#pragma omp task
            work();
        }
    }
}
#else
int main(void)
{
    for (int round = 0; round < 3; round++) {
        tallymark_begin("teams");
        for (volatile int i = 0; i < 20 * N; i++)
            continue;
        spread();
        tallymark_end("teams");
    }
    return 0;
}
#endif
