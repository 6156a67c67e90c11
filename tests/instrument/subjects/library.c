/* Built as a library, plain or instrumented. */
#include <unistd.h>

double work(long n);
double erfc(double x);
double apply(double (*function)(long), long n);

/* More than the loader keeps in reserve for libraries that come late. */
_Thread_local double scratch[100000];

/* 2n operations. */
double work(long n)
{
    double sum = scratch[n % 9];
    for (long i = 0; i < n; i++)
        sum = sum * 0.3 + 1;
    return scratch[n % 9] = sum;
}

/* By its name this is never long, so to its caller the sleep is like the loss of the CPU. */
double erfc(double x)
{
    if ((long)x % 2000 == 0)
        usleep(4000);
    return work(200);
}

double apply(double (*function)(long), long n)
{
    work(n);
    return function(n);
}
