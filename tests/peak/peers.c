/* What the ceilings must never be below: the best of several runs of a STREAM triad in GB/s, or
 * with -DDGEMM of the BLAS's matrix product in GFLOP/s. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef DGEMM
#include <cblas.h>
enum { ORDER = 2000, LENGTH = ORDER * ORDER };

static double run(double *a, const double *b, const double *c)
{
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, ORDER, ORDER, ORDER, 1, b, ORDER, c,
                ORDER, 0, a, ORDER);
    return 2.0 * ORDER * LENGTH;
}
#else
enum { LENGTH = 1 << 26 };

static double run(double *a, const double *b, const double *c)
{
#pragma omp parallel for schedule(static)
    for (long i = 0; i < LENGTH; i++)
        a[i] = b[i] + 3 * c[i];
    return 24.0 * LENGTH;
}
#endif

int main(void)
{
    double *a = malloc(sizeof(double) * 3 * LENGTH), best = 0;
    if (!a)
        return 1;
    double *b = a + LENGTH, *c = b + LENGTH;
#pragma omp parallel for schedule(static)
    for (long i = 0; i < LENGTH; i++)
        a[i] = b[i] = c[i] = 1.5;
    for (int i = 0; i < 10; i++) {
        double start = omp_get_wtime(), work = run(a, b, c);
        double rate = work / (omp_get_wtime() - start);
        best = rate > best ? rate : best;
    }
    printf("%.1f\n", best * 1e-9);
    free(a);
    return 0;
}
