/* The STREAM triad with one marker around an OpenMP loop.
 *   cc -O2 -fopenmp triad.c $(pkg-config --cflags --libs tallymark) && ./a.out */
#include <stdio.h>
#include <tallymark.h>

enum { N = 8000000, REPEATS = 20 };
static double a[N], b[N], c[N];

int main(void)
{
    tallymark_begin("fill");
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        a[i] = b[i] = c[i] = i;
    tallymark_end("fill");

    for (int repeat = 0; repeat < REPEATS; repeat++) {
        tallymark_begin("triad");
#pragma omp parallel for
        for (int i = 0; i < N; i++)
            a[i] = b[i] + 3 * c[i];
        tallymark_add_work(2.0 * N, 24.0 * N); /* used only where nothing counts them */
        tallymark_end("triad");
    }

    printf("a[%d] = %.0f\n", N - 1, a[N - 1]);
    return a[N - 1] == 4.0 * (N - 1) ? 0 : 1;
}
