/* Regions whose counts follow from arithmetic. */
#include <stdio.h>
#include <tallymark.h>

enum { N = 4096, ROUNDS = 10, SIDE = 20 };
double a[N], b[N], c[N];
float x[N], y[N];
_Thread_local double partial;

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = (float)(b[i] = c[i] = 1.0 / (i + 1));
    for (int round = 0; round < ROUNDS; round++) {
        tallymark_begin("triad");
        for (int i = 0; i < N; i++)
            a[i] = b[i] + 3 * c[i];
        tallymark_end("triad");
    }
    tallymark_begin("single");
    for (int i = 0; i < N; i++)
        y[i] += 0.3F * x[i];
    tallymark_end("single");

    tallymark_begin("product");
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                a[i * SIDE + j] += b[i * SIDE + k] * c[k * SIDE + j];
    tallymark_end("product");

    tallymark_begin("team");
#pragma omp parallel for num_threads(3) schedule(dynamic, 64)
    for (int i = 0; i < N; i++)
        partial = c[i] = a[i] / b[i];
    tallymark_end("team");
    return printf("%a %a %a\n", a[7], y[9], c[N - 1]) < 0;
}
